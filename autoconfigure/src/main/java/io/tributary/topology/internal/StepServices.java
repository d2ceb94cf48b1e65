package io.tributary.topology.internal;

import io.tributary.hook.internal.Hooks;
import io.tributary.serde.internal.Codecs;

/** What every step's processor draws on. */
public record StepServices(StreamsRuntime runtime, Codecs codecs, Hooks hooks) {}
