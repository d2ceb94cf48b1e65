package io.tributary.plan.internal;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicUse;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.StringUtils;

/**
 * What every step declares.
 *
 * @param keyType null if the step does not look at keys
 * @param resultType null if no step can follow this one
 * @param beans the beans that the step calls
 */
public record StepSpec(
        String name,
        String label,
        StepSettings settings,
        @Nullable ResolvableType keyType,
        ResolvableType valueType,
        @Nullable ResolvableType resultType,
        List<String> beans,
        CallPolicy calls) {

    public @Nullable String from() {
        return Text.orNull(settings.from());
    }

    /** The topics that {@code from} names. */
    public List<String> sources() {
        return Stream.of(StringUtils.tokenizeToStringArray(from(), ","))
                .distinct()
                .toList();
    }

    public @Nullable String after() {
        return Text.orNull(settings.after());
    }

    public @Nullable String to() {
        return Text.orNull(settings.to());
    }

    public boolean follows() {
        return settings.follow();
    }

    /** The stem of the step's processor, store and internal topic names. */
    public String id() {
        return Text.dashed(Objects.requireNonNullElse(Text.orNull(settings.stateName()), name));
    }

    public TopicUse use(String topic, TopicUse.Role role) {
        return new TopicUse(topic, role, toString());
    }

    public Output output(String outputName, String topic, TopicUse.Role role) {
        return new Output.Named(outputName, use(topic, role));
    }

    public StartupException invalid(String problem, String remedy) {
        return new StartupException(this + " " + problem, remedy);
    }

    @Override
    public String toString() {
        return label + " '" + name + "'";
    }
}
