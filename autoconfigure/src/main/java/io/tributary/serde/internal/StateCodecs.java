package io.tributary.serde.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.StartupException;
import io.tributary.internal.settings.Settings;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.serde.internal.format.SerdeRequest;
import io.tributary.serde.internal.format.TopicWarnings;
import io.tributary.serde.internal.json.SealedTypes;
import io.tributary.serde.internal.state.StateSerde;
import io.tributary.serde.internal.state.StorableTypes;
import java.util.function.UnaryOperator;
import org.springframework.core.ResolvableType;
import tools.jackson.databind.json.JsonMapper;

/** Codecs for what steps store. A topic's format never applies to them, so changing one leaves the stores readable. */
public final class StateCodecs {

    private final Codecs codecs;
    private final SerdeChooser chooser;
    private final Settings settings;

    StateCodecs(Codecs codecs, SerdeChooser chooser, Settings settings) {
        this.codecs = codecs;
        this.chooser = chooser;
        this.settings = settings;
    }

    /** Fails startup if the type shows that its values could not be read back. */
    public Codec stored(String owner, String changelog, ResolvableType type) {
        TopicWarnings muted = new TopicWarnings(changelog).muted();
        return chooser.byType(
                changelog, new SerdeRequest(type, false, null, SerdeRequest.Strictness.TOLERANT, muted), () -> {
                    JsonMapper mapper = SealedTypes.mapperFor(
                            type.toClass(), chooser.mappers().firstRelease());
                    String reason = new StorableTypes(mapper).whyUnreadable(type);
                    if (reason != null) {
                        throw new StartupException(
                                owner + " stores values of type " + type + ", but could not read them back: " + reason
                                        + ".",
                                "Use a record or another type that Jackson can construct, or declare a Serde bean for it.");
                    }
                    return new StateSerde(mapper, type, muted);
                });
    }

    /** For values that a step both stores and writes to a topic. */
    public Published published(String owner, String topic, ResolvableType type) {
        TopicSettings set = TopicSettings.of(settings, topic);
        Codec written = codecs.values(topic, type);
        if (set.valueSerde() != null) {
            return new Published(written, bytes -> bytes);
        }
        Codec stored = stored(owner, topic, type);
        boolean isJson = written.origin() == Codec.Origin.JSON;
        if (isJson && new StorableTypes(chooser.mappers().firstRelease()).isWrittenEmpty(type)) {
            throw new StartupException(
                    owner + " publishes values of type " + type
                            + ", which has no getters or public fields, so each would be written as {}.",
                    "Use a record, add getters, or publish something else with a FinishingAggregator.");
        }
        boolean sameSerde = stored.origin() == written.origin();
        return new Published(
                stored,
                bytes -> sameSerde && (!isJson || StateSerde.isPlain(bytes))
                        ? bytes
                        : requireNonNull(written.encode(stored.decode(bytes))));
    }

    /**
     * How a value is stored, and written from there.
     *
     * @param output turns stored bytes into those for the topic, which mostly are the same
     */
    public record Published(Codec stored, UnaryOperator<byte[]> output) {}
}
