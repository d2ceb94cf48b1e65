package io.tributary.serde.internal.format;

import io.tributary.internal.settings.TopicSettings;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** What a serde is wanted for: the keys or the values of one topic, as one type, under that topic's settings. */
public record SerdeRequest(
        ResolvableType type,
        boolean key,
        TopicSettings.@Nullable EpochUnit epochUnit,
        Strictness strictness,
        TopicWarnings warnings) {

    /** What becomes of an object whose fields are not just those of its type. */
    public enum Strictness {
        /** It is refused. */
        STRICT,
        /** It is read, unless {@code spring.jackson.*} says otherwise. */
        AS_CONFIGURED,
        /** It is read whatever the settings say now, as it was accepted once and has been stored since. */
        TOLERANT,
        /** The same, and by the rules of the second release, which has stored it. */
        AS_SECOND_RELEASE
    }

    public boolean isStored() {
        return strictness == Strictness.TOLERANT || isAsSecondRelease();
    }

    public boolean isAsSecondRelease() {
        return strictness == Strictness.AS_SECOND_RELEASE;
    }
}
