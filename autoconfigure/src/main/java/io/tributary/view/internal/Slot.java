package io.tributary.view.internal;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.table.internal.follow.Lookups;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What one step has done for one row.
 *
 * @param results the sorted digests of those that it has given last, or null if it may have given any
 * @param letter the token of its open dead letter, or zero
 * @param cause a digest of that letter's failure
 */
record Slot(Lookups lookups, long @Nullable [] results, boolean unmatched, long letter, long cause) {

    static final Slot EMPTY = new Slot(Lookups.NONE, new long[0], false, 0, 0);
    static final Slot UNKNOWN = new Slot(Lookups.NONE, null, false, 0, 0);

    /** The most bytes that one takes beside its lookups and results, with its step's id and a letter. */
    static final int OVERHEAD = 2 * Integer.BYTES + 2 * Long.BYTES;

    private static final int UNMATCHED = 1;
    private static final int HAS_LETTER = 2;
    private static final int FLAG_BITS = 2;

    static Slot readFrom(FrameReader frame) {
        int head = frame.int32();
        int count = head >> FLAG_BITS;
        long[] results = new long[Math.max(0, count)];
        Arrays.setAll(results, unused -> frame.int64());
        boolean hasLetter = (head & HAS_LETTER) != 0;
        return new Slot(
                Lookups.readFrom(frame),
                count < 0 ? null : results,
                (head & UNMATCHED) != 0,
                hasLetter ? frame.int64() : 0,
                hasLetter ? frame.int64() : 0);
    }

    void writeTo(FrameWriter frame) {
        frame.int32((results == null ? -1 : results.length) << FLAG_BITS
                | (unmatched ? UNMATCHED : 0)
                | (letter != 0 ? HAS_LETTER : 0));
        for (int index = 0; results != null && index < results.length; index++) {
            frame.int64(results[index]);
        }
        lookups.writeTo(frame);
        if (letter != 0) {
            frame.int64(letter).int64(cause);
        }
    }

    int size() {
        return OVERHEAD + lookups.size() + (results == null ? 0 : Long.BYTES * results.length);
    }

    boolean mayHaveResults() {
        return results == null || results.length > 0;
    }

    boolean hasGiven(long result) {
        return results != null && Arrays.binarySearch(results, result) >= 0;
    }

    Slot withLookups(Lookups others) {
        return new Slot(others, results, unmatched, letter, cause);
    }

    Slot withLetter(long token, long digest) {
        return new Slot(lookups, results, unmatched, token, digest);
    }

    Slot withUnknownResults() {
        return new Slot(lookups, null, unmatched, letter, cause);
    }
}
