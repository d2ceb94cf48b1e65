package io.tributary.table.internal.store;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Which record a row or a delete came from. It stands before the row in the store.
 *
 * @param partition {@link #UNKNOWN} for a row that the first release stored
 * @param spelling a hash of the record's key
 */
record RowVersion(long timestamp, int partition, int spelling) {

    static final int UNKNOWN = -1;
    static final int BYTES = Long.BYTES + 2 * Integer.BYTES;

    static RowVersion of(byte[] stored) {
        ByteBuffer buffer = ByteBuffer.wrap(stored);
        return new RowVersion(buffer.getLong(), buffer.getInt(), buffer.getInt());
    }

    static byte[] rest(byte[] stored) {
        return Arrays.copyOfRange(stored, BYTES, stored.length);
    }

    byte[] before(byte[] rest) {
        return ByteBuffer.allocate(BYTES + rest.length)
                .putLong(timestamp)
                .putInt(partition)
                .putInt(spelling)
                .put(rest)
                .array();
    }

    /** Offsets order the records of one key in one partition. Anything else can only be ordered by time. */
    boolean replaces(RowVersion earlier) {
        boolean inOneLog =
                spelling == earlier.spelling && (partition == earlier.partition || earlier.partition == UNKNOWN);
        return inOneLog
                || timestamp > earlier.timestamp
                || (timestamp == earlier.timestamp && partition >= earlier.partition);
    }
}
