package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.cluster.TopicLimit;
import io.tributary.runtime.internal.DropReason;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepLogic;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.runtime.internal.records.StepRecord;
import java.time.Instant;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Sends each event to its group. Whatever can be wrong with an event by itself fails here.
 *
 * @param times null to go by the record's timestamp
 * @param arrivals gives when a record with that timestamp was written
 */
record EventsLogic(
        StepTask task,
        RowReader reader,
        Grouping grouping,
        @Nullable ToLongFunction<Object> times,
        Cells cells,
        LongUnaryOperator arrivals,
        Sink changes)
        implements StepLogic {

    @Override
    public Outcome process(StepRecord record) {
        Object event = reader.read(record, task);
        if (event == null) {
            task.drop(task.codecs().isSibling(record) ? DropReason.FILTERED : DropReason.NULL_VALUE);
            return Outcome.Ended.NOT_CALLED;
        }
        byte[] group = grouping.of(record, event);
        if (group == null) {
            task.drop(DropReason.NULL_GROUP_KEY);
            return Outcome.Ended.RETURNED;
        }
        ToLongFunction<Object> own = times;
        long time = RecordFailure.guard(
                DeadLetterReason.UNREADABLE_RECORD,
                () -> own != null
                        ? own.applyAsLong(event)
                        : EventTime.plausible(Instant.ofEpochMilli(record.timestamp())));
        SourceRecord source = record.source();
        boolean needsSource = cells != Cells.OF_ALL_EVENTS || task.followers().exist();
        send(
                group,
                record,
                () -> new EventChange(
                        time,
                        arrivals.applyAsLong(record.timestamp()),
                        reader.toStore(event, source),
                        null,
                        needsSource ? source.forOneOf(source.copies()) : null));
        return Outcome.Ended.RETURNED;
    }

    /** Has the total that the letter was about given once more. */
    @Override
    public Outcome rebuild(StepRecord record) {
        byte[] cell = requireNonNull(record.source().replay()).wanted().input();
        if (!cells.has(cell)) {
            throw new RecordFailure(DeadLetterReason.STEP_FAILED, "It no longer keeps that sort of total", null, null);
        }
        send(cells.groupOf(cell), record, () -> new EventChange(0, 0, null, cell, record.source()));
        return Outcome.Ended.NOT_CALLED;
    }

    private void send(byte[] group, StepRecord cause, Supplier<EventChange> made) {
        Headers headers = Grouping.inherited(cause);
        task.send(new CheckedRecord(changes, RecordFailure.guard(DeadLetterReason.UNWRITABLE_OUTPUT, () -> {
            EventChange change = made.get();
            byte[] whole = change.toBytes();
            // An event that is kept until it expires must fit into its store too.
            TopicLimit.ofSize(changes.limit().maxBytes() / 2)
                    .check(
                            changes.topic(),
                            group,
                            change.event() == null ? null : change.event().bytes(),
                            headers);
            return changes.record(
                    group,
                    changes.limit().fits(group, whole, headers)
                            ? whole
                            : change.with(cause.source().coordinates()).toBytes(),
                    changes.limit().accepts(cause.timestamp()) ? cause.timestamp() : task.now(),
                    headers);
        })));
        task.passed();
    }
}
