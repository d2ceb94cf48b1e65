package io.tributary.topology.internal;

import io.tributary.internal.Mistake;
import io.tributary.internal.Text;
import io.tributary.internal.TopicUse;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/**
 * What every step declares.
 *
 * @param keyType null if the step does not look at keys
 * @param resultType null if no step can follow this one
 */
public record StepSpec(
        String name,
        String label,
        StepSettings settings,
        @Nullable ResolvableType keyType,
        ResolvableType valueType,
        @Nullable ResolvableType resultType) {

    public @Nullable String from() {
        return Text.orNull(settings.from());
    }

    public @Nullable String after() {
        return Text.orNull(settings.after());
    }

    public @Nullable String to() {
        return Text.orNull(settings.to());
    }

    /** The stem of the step's processor, store and internal topic names. */
    public String id() {
        return Text.dashed(name);
    }

    /** The source and the output, and any others that are named. */
    public List<TopicUse> topics(@Nullable TopicUse... others) {
        return Stream.concat(
                        Stream.of(use(from(), TopicUse.Role.SOURCE), use(to(), TopicUse.Role.OUTPUT)),
                        Stream.of(others))
                .filter(Objects::nonNull)
                .toList();
    }

    public @Nullable TopicUse use(@Nullable String topic, TopicUse.Role role) {
        return topic == null ? null : new TopicUse(topic, role, toString());
    }

    public Mistake mistake(String problem, String remedy) {
        return new Mistake(this + " " + problem, remedy);
    }

    @Override
    public String toString() {
        return label + " '" + name + "'";
    }
}
