package io.tributary.runtime.internal.records;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The result of an earlier step that has come through a store or a repartition topic. The step decodes it, so that a failure is its own. */
public record Undecoded(byte @Nullable [] bytes, Supplier<@Nullable Object> decoder) {}
