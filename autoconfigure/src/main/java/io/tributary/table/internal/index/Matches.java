package io.tributary.table.internal.index;

import io.tributary.internal.Digests;
import java.util.List;

/** The rows that a query has found, and a digest of them. */
record Matches(List<Object> rows, long digest) {
    static final Matches NONE = new Matches(List.of(), 0);

    static Matches of(IndexedRows.Decoded only) {
        return new Matches(List.of(only.row()), Digests.then(0, only.digest()));
    }
}
