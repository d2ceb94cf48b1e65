package io.tributary.runtime.internal.records;

import io.tributary.serde.internal.Codec;

/** The result of an earlier step that has come through a repartition topic. The step decodes it, so that a failure is its own. */
public record Undecoded(byte[] bytes, Codec codec) {}
