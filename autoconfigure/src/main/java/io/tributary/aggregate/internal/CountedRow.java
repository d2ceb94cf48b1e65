package io.tributary.aggregate.internal;

import io.tributary.serde.internal.StoredRows;
import org.jspecify.annotations.Nullable;

/**
 * A row's bytes, and how they were read when it was counted.
 *
 * @param note see {@link StoredRows}; null for a row that the first release counted
 */
record CountedRow(byte[] bytes, byte @Nullable [] note) {}
