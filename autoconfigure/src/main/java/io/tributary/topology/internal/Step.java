package io.tributary.topology.internal;

import io.tributary.internal.TopicUse;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** A declared step. */
public interface Step {

    StepSpec spec();

    /** Adds the step's processor, stores and sinks. */
    void wire(StepNode node);

    /** The topics that the step names. */
    default List<TopicUse> topics() {
        return spec().topics();
    }

    /** The type of what the step writes. */
    default @Nullable ResolvableType outputType() {
        return spec().resultType();
    }

    /** What the step could suffer in a crash under at-least-once, or null if no more than duplicates. */
    default @Nullable String atLeastOnceRisk() {
        return null;
    }

    /** Upper bounds for Streams settings such as {@code poll.ms}. They are defaults; the lowest among the steps applies. */
    default Map<String, Integer> latencySettings() {
        return Map.of();
    }

    /** Whether no other step may read the source topic as the same kind of step. */
    default boolean ownsSource() {
        return false;
    }
}
