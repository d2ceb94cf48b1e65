package io.tributary.topology.internal;

import io.micrometer.observation.ObservationRegistry;
import io.tributary.hook.internal.Hooks;
import io.tributary.serde.internal.Codecs;
import java.util.function.Supplier;

/** What every step's processor draws on. */
public record StepServices(
        StreamsRuntime runtime, Codecs codecs, Hooks hooks, Supplier<ObservationRegistry> observations) {}
