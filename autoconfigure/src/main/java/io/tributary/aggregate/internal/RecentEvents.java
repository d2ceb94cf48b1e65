package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.Agenda;
import io.tributary.runtime.internal.DropReason;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepStats;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.StepRecord;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;

/**
 * The total of each group's events in a time up to its newest. While no event comes, the group's time runs on from that one as the
 * wall clock does from when its record was written. So a backlog ends where live traffic would have.
 */
final class RecentEvents implements EventTotals {

    private static final StoredFormat FORMAT = new StoredFormat("recent event", 1);

    private final StepTask task;
    private final Totals totals;
    private final Timeline timeline;
    private final long last;
    private final long keep;

    RecentEvents(StepTask task, Totals totals, Timeline timeline, long last, long keep) {
        this.task = task;
        this.totals = totals;
        this.timeline = timeline;
        this.last = last;
        this.keep = keep;
    }

    @Override
    public Outcome add(StepRecord record, EventChange change) {
        byte[] cell = Cells.OF_RECENT_EVENTS.of(requireNonNull(record.source().key()));
        Total before = totals.find(cell);
        Timing timing = new Timing(before.timing());
        long time = change.time();
        Map<Bytes, CountedRow> expired = new LinkedHashMap<>(pass(cell, timing, change.arrival()));
        if (time <= timing.horizon) {
            leaveOut(change, timing);
            return Outcome.Ended.NOT_CALLED;
        }
        if (time > timing.newest) {
            timing.newest = time;
            timing.lag = change.arrival() - time;
        }
        timing.horizon = Math.max(timing.horizon, timing.newest - last);
        expired.putAll(expired(cell, timing));
        timing.oldest = Math.min(timing.oldest, time);
        CountedRow event = requireNonNull(change.event());
        return totals.change(record, cell, before, List.copyOf(expired.values()), event, change.source(), () -> {
            timeline.store.put(
                    keyOf(cell, time, timing.number++),
                    FORMAT.writer().bytes(event.bytes()).bytes(event.note()).toBytes());
            return stored(cell, timing, expired);
        });
    }

    @Override
    public Outcome tick(StepRecord record, byte[] cell, Total total, long time) {
        Timing timing = new Timing(total.timing());
        if (total.isEmpty() && timing.emptied + keep <= time) {
            totals.forget(cell, total);
            return Outcome.Ended.NOT_CALLED;
        }
        timing.planned = Agenda.NEVER;
        Map<Bytes, CountedRow> expired = pass(cell, timing, time);
        if (expired.isEmpty()) {
            totals.put(cell, total.with(stored(cell, timing, expired)));
            return Outcome.Ended.NOT_CALLED;
        }

        return totals.change(
                record, cell, total, List.copyOf(expired.values()), null, null, () -> stored(cell, timing, expired));
    }

    /** Lets the group's time run on until the wall clock shows this, and gives what has expired by then. */
    private Map<Bytes, CountedRow> pass(byte[] cell, Timing timing, long wallClock) {
        // An event that is newer than all before it always counts.
        timing.horizon = Math.max(timing.horizon, Math.min(timing.newest, wallClock - timing.lag - last));
        Map<Bytes, CountedRow> expired = expired(cell, timing);
        if (!expired.isEmpty() && timing.oldest == Agenda.NEVER) {
            timing.empty(wallClock, last);
        }
        return expired;
    }

    /** An event that the clock says is recent must not vanish because another one had a wrong time. */
    private void leaveOut(EventChange change, Timing timing) {
        if (timing.newest > change.arrival() && change.time() > change.arrival() - last) {
            totals.publishing.refuse(
                    requireNonNull(change.source()),
                    new RecordFailure(
                            DeadLetterReason.LATE,
                            "The event is of " + Instant.ofEpochMilli(change.time())
                                    + ", but its group has had one from the future, of "
                                    + Instant.ofEpochMilli(timing.newest),
                            null,
                            null));
        } else {
            task.stats().events().add(StepStats.Event.IN);
            task.drop(DropReason.EXPIRED);
        }
    }

    /** The events up to the horizon. It notes the time of the first one after them. */
    private Map<Bytes, CountedRow> expired(byte[] cell, Timing timing) {
        if (timing.oldest > timing.horizon) {
            return Map.of();
        }
        Map<Bytes, CountedRow> expired = new LinkedHashMap<>();
        try (KeyValueIterator<byte[], byte[]> events =
                timeline.store.range(keyOf(cell, timing.oldest, 0), keyOf(cell, Agenda.NEVER, 0))) {
            timing.oldest = Agenda.NEVER;
            while (timing.oldest == Agenda.NEVER && events.hasNext()) {
                KeyValue<byte[], byte[]> next = events.next();
                long time = ByteBuffer.wrap(next.key).getLong(next.key.length - 2 * Long.BYTES) ^ Long.MIN_VALUE;
                if (time > timing.horizon) {
                    timing.oldest = time;
                } else {
                    FrameReader frame = FORMAT.reader(next.value);
                    expired.put(Bytes.wrap(next.key), new CountedRow(frame.bytes(), frame.bytesOrNull()));
                }
            }
        }
        return expired;
    }

    private long[] stored(byte[] cell, Timing timing, Map<Bytes, CountedRow> expired) {
        expired.keySet().forEach(key -> timeline.store.put(key.get(), null));
        timing.planned = timeline.plan(
                cell,
                timing.planned,
                timing.oldest == Agenda.NEVER ? timing.emptied + keep : timing.oldest + last + timing.lag);
        return timing.toArray();
    }

    private static byte[] keyOf(byte[] cell, long time, long number) {
        return ByteBuffer.allocate(1 + Integer.BYTES + cell.length + 2 * Long.BYTES)
                .put((byte) 'e')
                .putInt(cell.length)
                .put(cell)
                .putLong(time ^ Long.MIN_VALUE)
                .putLong(number)
                .array();
    }

    /** One group's time. */
    private static final class Timing {
        private static final long[] NONE = {Long.MIN_VALUE, 0, Long.MIN_VALUE, Agenda.NEVER, 0, 0, Agenda.NEVER};

        long newest;
        /** How far the wall clock is ahead of the group's time. */
        long lag;
        /** Events up to this time do not count. */
        long horizon;

        long oldest;
        /** Tells apart the events of one millisecond. */
        long number;

        long emptied;
        long planned;

        Timing(long[] stored) {
            LongBuffer fields = LongBuffer.wrap(stored.length == 0 ? NONE : stored);
            newest = fields.get();
            lag = fields.get();
            horizon = fields.get();
            oldest = fields.get();
            number = fields.get();
            emptied = fields.get();
            planned = fields.get();
        }

        /** Once an event from the future has expired, the group goes by the wall clock again. */
        void empty(long now, long last) {
            emptied = now;
            if (newest > now) {
                newest = now - last;
                horizon = newest;
            }
        }

        long[] toArray() {
            return new long[] {newest, lag, horizon, oldest, number, emptied, planned};
        }
    }
}
