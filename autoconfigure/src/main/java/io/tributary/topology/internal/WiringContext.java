package io.tributary.topology.internal;

import io.tributary.internal.cluster.TopicLimits;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.runtime.internal.CallExecutors;
import io.tributary.runtime.internal.StepTaskFactory;
import io.tributary.serde.internal.Codecs;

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
