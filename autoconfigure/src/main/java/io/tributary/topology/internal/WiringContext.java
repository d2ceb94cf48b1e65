package io.tributary.topology.internal;

import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.runtime.internal.StepRuntime;
import io.tributary.runtime.internal.records.LoggedStores;
import io.tributary.serde.internal.Codecs;

/** What wiring any step takes. All of it exists before the first step is wired. */
public record WiringContext(
        ConfiguredStreams streams, LoggedStores stores, Codecs codecs, StepRuntime runtime, ReplayInputs replays) {

    WiringContext in(ConfiguredStreams pipeline) {
        return new WiringContext(pipeline, stores, codecs, runtime, replays);
    }
}
