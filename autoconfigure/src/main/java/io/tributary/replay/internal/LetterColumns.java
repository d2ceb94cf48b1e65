package io.tributary.replay.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.util.DigestUtils;

/** What is kept in memory of the letters in one partition: 36 bytes for each open one, and a bit for each closed one. */
final class LetterColumns {
    private static final int PAGE_BITS = 14;

    final int partition;
    private final Map<Long, BitSet> closed = new HashMap<>();
    private long[] offsets = new long[16];
    private long[] times = new long[16];
    private long[] keyHashes = new long[16];
    private long[] tokens = new long[16];
    private Letters.Cause[] causes = new Letters.Cause[16];
    private int size;

    LetterColumns(int partition) {
        this.partition = partition;
    }

    static long hash(byte @Nullable [] key) {
        return key == null ? 0 : ByteBuffer.wrap(DigestUtils.md5Digest(key)).getLong();
    }

    int size() {
        return size;
    }

    long offset(int row) {
        return offsets[row];
    }

    long time(int row) {
        return times[row];
    }

    long keyHash(int row) {
        return keyHashes[row];
    }

    Letters.Cause cause(int row) {
        return causes[row];
    }

    void add(ConsumerRecord<byte[], byte[]> letter, Letters.Cause cause) {
        add(letter.offset(), letter.timestamp(), hash(letter.key()), cause);
        tokens[size - 1] = Letters.tokenOf(letter.headers());
    }

    void writeTo(FrameWriter frame, int from, int to) {
        List<Letters.Cause> distinct =
                Arrays.stream(causes, from, to).distinct().toList();
        frame.int32(distinct.size());
        distinct.forEach(
                cause -> frame.text(cause.step()).text(cause.reason().name()).text(cause.exception()));
        frame.int32(to - from);
        for (int row = from; row < to; row++) {
            frame.int64(offsets[row]).int64(times[row]).int64(keyHashes[row]).int32(distinct.indexOf(causes[row]));
        }
        Arrays.stream(tokens, from, to).forEach(frame::int64);
    }

    void readFrom(FrameReader frame, UnaryOperator<Letters.Cause> intern) {
        List<Letters.Cause> distinct = new ArrayList<>();
        for (int left = frame.int32(); left > 0; left--) {
            distinct.add(intern.apply(
                    new Letters.Cause(frame.text(), DeadLetterReason.valueOf(frame.text()), frame.text())));
        }
        int first = size;
        for (int left = frame.int32(); left > 0; left--) {
            add(frame.int64(), frame.int64(), frame.int64(), distinct.get(frame.int32()));
        }
        for (int row = first; row < size; row++) {
            tokens[row] = frame.hasMore() ? frame.int64() : 0;
        }
    }

    private void add(long offset, long time, long keyHash, Letters.Cause cause) {
        if (size == offsets.length) {
            int larger = size + size / 2;
            offsets = Arrays.copyOf(offsets, larger);
            times = Arrays.copyOf(times, larger);
            keyHashes = Arrays.copyOf(keyHashes, larger);
            tokens = Arrays.copyOf(tokens, larger);
            causes = Arrays.copyOf(causes, larger);
        }
        offsets[size] = offset;
        times[size] = time;
        keyHashes[size] = keyHash;
        causes[size++] = cause;
    }

    void close(long offset) {
        closed.computeIfAbsent(offset >> PAGE_BITS, unused -> new BitSet()).set(inPage(offset));
    }

    void closeByToken(LongPredicate isClosed) {
        for (int row = 0; row < size; row++) {
            if (isClosed.test(tokens[row])) {
                close(offsets[row]);
            }
        }
    }

    boolean isClosed(long offset) {
        BitSet page = closed.get(offset >> PAGE_BITS);
        return page != null && page.get(inPage(offset));
    }

    /** Forgets the letters that are closed, or that the topic no longer has. */
    void keepOpenFrom(long start) {
        int kept = 0;
        for (int row = 0; row < size; row++) {
            if (offsets[row] >= start && !isClosed(offsets[row])) {
                offsets[kept] = offsets[row];
                times[kept] = times[row];
                keyHashes[kept] = keyHashes[row];
                tokens[kept] = tokens[row];
                causes[kept++] = causes[row];
            }
        }
        size = kept;
    }

    private static int inPage(long offset) {
        return (int) (offset & ((1 << PAGE_BITS) - 1));
    }
}
