package io.tributary.table.internal.index;

import io.tributary.internal.storage.Ordering;

/**
 * One question to an index.
 *
 * @param key as {@link RowKeys#encode} writes it
 * @param at as the index's {@link Ordering} writes it; empty for an index without ranges
 * @param limit at most one more match than this is returned
 */
public record Query(byte[] key, boolean longestPrefix, byte[] at, int limit) {}
