package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tributary.aggregate.Emit;
import io.tributary.aggregate.TableAggregator;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.Text;
import io.tributary.internal.Types;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepLogic;
import io.tributary.runtime.internal.StepStats;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.Timer;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.runtime.internal.records.StepRecord;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Keeps the totals and publishes them. It cannot skip an update, so one that fails stops the application. */
final class TotalsLogic implements StepLogic {

    private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(1);
    private static final Duration WHILE_FULL = Duration.ofMillis(10);
    private static final byte[] DUE = new StoredFormat("due mark", 1).writer().toBytes();

    private final StepTask task;
    private final StepSpec spec;
    private final Emit emit;
    private final Aggregation aggregation;
    private final LoggedStore totalStore;
    private final @Nullable Sink output;
    private final String topic;
    private final TableAggregator<Object, Object, Object> aggregator;
    private final KeyValueStore<byte[], byte[]> totals;
    private final KeyValueStore<byte[], byte[]> due;
    private final Queue<byte[]> round = new ArrayDeque<>();
    private final Duration interval;

    TotalsLogic(
            StepTask task,
            AggregateStep step,
            Aggregation aggregation,
            LoggedStore totalStore,
            LoggedStore dueStore,
            @Nullable Sink output) {
        this.task = task;
        this.spec = step.spec();
        this.emit = step.settings().emit();
        this.aggregation = aggregation;
        this.totalStore = totalStore;
        this.output = output;
        this.topic = step.newKeys().topic();
        this.aggregator = Types.checked(task.bean());
        this.totals = totalStore.in(task.context());
        this.due = dueStore.in(task.context());
        this.interval = requireNonNullElse(step.settings().interval(), DEFAULT_INTERVAL);
        if (emit == Emit.LATEST || due.approximateNumEntries() > 0) {
            task.newTimer(this::publishDue).within(interval);
        }
    }

    @Override
    public Outcome process(StepRecord record) {
        byte[] group = requireNonNull(record.source().key());
        RowChange change = RowChange.fromBytes(requireNonNull(record.source().value()));
        Total before = total(group);
        if (change.removed() == null && change.added() == null) {
            forward(requireNonNull(change.source()), group, before, task.now(), record.headers());
            return Outcome.Ended.NOT_CALLED;
        }
        return new Outcome.Call(
                record,
                bean -> aggregation.apply(aggregator, before, change, record.timestamp()),
                after -> update(group, before, (Total) after, record, change.source()));
    }

    @Override
    public void giveUp(StepTask same, StepRecord record, RecordFailure failure) {
        throw stop(requireNonNull(record.source().key()), failure);
    }

    private void update(
            byte[] group,
            @Nullable Total before,
            @Nullable Total after,
            StepRecord record,
            @Nullable SourceRecord cause) {
        totals.put(group, after == null ? null : orStop(group, () -> totalStore.checked(group, after.toBytes())));

        if (emit == Emit.LATEST) {
            due.putIfAbsent(group, DUE);
            return;
        }
        byte[] result = result(group, after);
        if (emit == Emit.EACH || !Arrays.equals(result, result(group, before))) {
            long timestamp = before == null ? record.timestamp() : Math.max(before.timestamp(), record.timestamp());
            publish(group, after, result, timestamp, record.headers(), cause);
        }
    }

    /** A round that is too long for one slice, or for the steps that follow, is taken up again where it paused. */
    private Duration publishDue(Deadline slice) {
        if (round.isEmpty()) {
            try (KeyValueIterator<byte[], byte[]> all = due.all()) {
                all.forEachRemaining(entry -> round.add(entry.key));
            }
        }
        while (!round.isEmpty() && task.mayRelease()) {
            byte[] group = round.remove();
            Total total = total(group);
            publish(group, total, result(group, total), task.now(), HeaderSets.empty(), null);
            due.delete(group);
            if (slice.hasPassed()) {
                return round.isEmpty() ? interval : Timer.AT_ONCE;
            }
        }
        return round.isEmpty() ? interval : WHILE_FULL;
    }

    /** Where no one record has caused a total, the total stands in for the source record. */
    private void publish(
            byte[] group,
            @Nullable Total total,
            byte @Nullable [] result,
            long timestamp,
            Headers headers,
            @Nullable SourceRecord cause) {
        SourceRecord source = cause != null
                ? cause
                : new SourceRecord(
                        topic, -1, -1, total == null ? timestamp : total.timestamp(), group, result, headers);
        Sink sink = output;
        try {
            if (sink != null) {
                long accepted = sink.limit().accepts(timestamp) ? timestamp : task.now();
                Headers fitting = sink.limit().fits(group, result, headers) ? headers : HeaderSets.empty();
                task.send(new CheckedRecord(
                        sink,
                        RecordFailure.guard(
                                DeadLetterReason.UNWRITABLE_OUTPUT,
                                () -> sink.record(group, result, accepted, fitting))));
            }
        } catch (RecordFailure refused) {
            // The stored total is right, so the next one that fits is too. This one counts as a record of its own.
            task.stats().events().add(StepStats.Event.IN);
            task.deadLetter(StepRecord.of(source.with(source.origin(), null)), refused);
            return;
        }
        task.stats().events().add(StepStats.Event.PUBLISHED);
        if (task.followers().exist()) {
            forward(source, group, total, timestamp, headers);
        }
    }

    private void forward(SourceRecord source, byte[] group, @Nullable Total total, long timestamp, Headers headers) {
        task.forward(new StepRecord(
                source.resumingAt(spec.name(), group),
                group,
                null,
                orStop(group, () -> aggregation.value(aggregator, total)),
                timestamp,
                headers));
    }

    private byte @Nullable [] result(byte[] group, @Nullable Total total) {
        return orStop(group, () -> aggregation.result(aggregator, total));
    }

    private @Nullable Total total(byte[] group) {
        byte[] stored = totals.get(group);
        return stored == null ? null : Total.fromBytes(stored);
    }

    private <T extends @Nullable Object> T orStop(byte[] group, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException ex) {
            throw stop(group, ex);
        }
    }

    private IllegalStateException stop(byte[] group, RuntimeException failure) {
        return new IllegalStateException(
                spec + " failed for the group " + Text.line(Bytes.wrap(group)) + ": " + Text.cause(failure)
                        + ". Stopping, since skipping the update would corrupt the total. Mend the aggregator and restart; nothing is lost.",
                failure instanceof RecordFailure ? failure.getCause() : failure);
    }
}
