package io.tributary.topology.internal.wiring;

import io.tributary.internal.cluster.TopicLimits;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.serde.internal.Codecs;
import io.tributary.topology.internal.calls.CallExecutors;
import io.tributary.topology.internal.config.ConfiguredStreams;
import io.tributary.topology.internal.task.StepTaskFactory;

/** What wiring any step takes. All of it exists before the first step is wired. */
public record WiringContext(
        ConfiguredStreams streams,
        TopicLimits limits,
        Codecs codecs,
        TopicUse deadLetters,
        StepTaskFactory tasks,
        CallExecutors executors,
        ReplayInputs replays) {
    WiringContext in(ConfiguredStreams pipeline) {
        return new WiringContext(pipeline, limits, codecs, deadLetters, tasks, executors, replays);
    }
}
