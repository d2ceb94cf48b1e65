package io.tributary.runtime.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Text;
import io.tributary.plan.internal.CallPolicy;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** The line of held records for each key, and how large a backlog they make. Only the first of a line can be tried. Records without a key have no order. */
final class KeyOrder {

    /** A backlog is measured in bytes, and a small record counts as this many. */
    private static final int LIGHTEST = 4 << 10;

    private static final long FULL = 2_000L * LIGHTEST;
    private static final int WORTH_NAMING = 1_000;

    private final Map<Bytes, Line> lines = new HashMap<>();
    private final Set<Line> hot = new HashSet<>();
    private final long full;
    private final int maxWaiting;

    /** A key can use only one of the step's calls at a time, so only so much of its line counts towards the backlog. */
    private final long mostForOneKey;

    private int size;
    private int waiting;
    private int inHotLines;
    private long backlog;

    KeyOrder(CallPolicy calls, int maxWaiting) {
        this.full = Math.max(FULL, 8L * calls.concurrency() * Math.max(1, calls.batch()) * LIGHTEST);
        this.mostForOneKey = full / Math.max(2, calls.concurrency());
        this.maxWaiting = maxWaiting;
    }

    int size() {
        return size;
    }

    /** The records in lines whose first waits for something that only time will bring. They are no backlog. */
    int waiting() {
        return waiting;
    }

    /** Whether more records would only wait: there is work for all of the step's calls, or single keys have all that they may. */
    boolean isFull() {
        return backlog >= full || inHotLines >= maxWaiting;
    }

    boolean isHalfFull() {
        return 2 * backlog >= full || 2L * inHotLines >= maxWaiting;
    }

    StepStats.@Nullable HotKey hottest() {
        return hot.stream()
                .filter(line -> line.key != null && line.size >= Math.min(WORTH_NAMING, maxWaiting))
                .max(Comparator.comparingInt(line -> line.size))
                .map(line -> new StepStats.HotKey(
                        Text.line(Text.shown(requireNonNull(line.key).get())), line.size))
                .orElse(null);
    }

    /** The oldest few of those that have a key. It looks at every key. */
    List<HeldRecord> oldest(int most) {
        Queue<HeldRecord> oldest = new PriorityQueue<>(HeldRecord.BY_AGE.reversed());
        for (Line line : lines.values()) {
            if (line.first != null && oldest.add(line.first) && oldest.size() > most) {
                oldest.remove();
            }
        }
        return List.copyOf(oldest);
    }

    boolean hasKey(byte @Nullable [] key) {
        return size > 0 && key != null && lines.containsKey(Bytes.wrap(key));
    }

    Line lineOf(byte @Nullable [] key) {
        return key == null ? new Line(null) : lines.computeIfAbsent(Bytes.wrap(key), Line::new);
    }

    void add(HeldRecord record) {
        if (record.line.last != null) {
            record.line.last.next = record;
        } else {
            record.line.first = record;
        }
        record.line.last = record;
        change(record, 1);
    }

    /** Removes the first of a line. */
    void remove(HeldRecord first) {
        change(first, -1);
        first.line.first = first.next;
        if (first.next == null) {
            lines.remove(first.line.key);
        }
    }

    void setWaiting(Line line, boolean waits) {
        count(line, -1);
        line.waits = waits;
        count(line, 1);
    }

    private void change(HeldRecord record, int sign) {
        count(record.line, -1);
        size += sign;
        record.line.size += sign;
        record.line.weight += (long) sign * Math.max(record.size, LIGHTEST);
        count(record.line, 1);
    }

    private void count(Line line, int sign) {
        if (line.waits) {
            waiting += sign * line.size;
            return;
        }
        backlog += sign * Math.min(line.weight, mostForOneKey);
        if (line.weight > mostForOneKey && (sign > 0 ? hot.add(line) : hot.remove(line))) {
            inHotLines += sign * line.size;
        }
    }

    /** The held records with one key. */
    static final class Line {
        private final @Nullable Bytes key;
        private @Nullable HeldRecord first;
        private @Nullable HeldRecord last;
        private int size;
        private long weight;
        private boolean waits;

        private Line(@Nullable Bytes key) {
            this.key = key;
        }

        boolean beginsWith(HeldRecord record) {
            return record.equals(first);
        }

        @Nullable
        Bytes key() {
            return key;
        }

        boolean hasOnlyOne() {
            return size == 1;
        }

        int keyBytes() {
            return key == null ? 0 : key.get().length;
        }
    }
}
