package io.tributary.topology.internal.task;

import io.tributary.topology.internal.plan.StepSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What all tasks of one processor have in common.
 *
 * @param name the processor's name in the topology
 * @param deadLetters the sink node for dead letters; null for a step's second processor, behind a repartition topic
 * @param results where results are written, if anywhere
 * @param followers the processors that take the results; wiring adds to this list until the topology is built
 */
public record ProcessorDefinition(
        String name,
        StepSpec spec,
        StepCodecs codecs,
        StepStats stats,
        @Nullable String deadLetters,
        @Nullable Sink results,
        List<String> followers) {}
