package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNullElse;

import io.tributary.aggregate.Emit;
import io.tributary.aggregate.TableAggregator;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.Types;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.internal.storage.StoredFormat;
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
import java.util.function.Function;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Gives one task's totals to their topic and to the following steps, when {@link Emit} says. */
final class Publishing {

    private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(1);
    private static final Duration WHILE_FULL = Duration.ofMillis(10);
    private static final byte[] DUE = new StoredFormat("due mark", 1).writer().toBytes();

    private final StepTask task;
    private final Emit emit;
    private final Aggregation aggregation;
    private final TableAggregator<Object, Object, Object> aggregator;
    private final Cells cells;
    private final @Nullable Sink output;
    private final String topic;
    private final Function<byte[], Total> totals;
    private final KeyValueStore<byte[], byte[]> due;
    private final Queue<byte[]> round = new ArrayDeque<>();
    private final Duration interval;

    Publishing(
            StepTask task,
            Aggregator declared,
            Aggregation aggregation,
            Cells cells,
            LoggedStore dueStore,
            @Nullable Sink output,
            Function<byte[], Total> totals) {
        this.task = task;
        this.emit = declared.settings().emit();
        this.aggregation = aggregation;
        this.aggregator = Types.checked(task.bean());
        this.cells = cells;
        this.output = output;
        this.topic = declared.groups().topic();
        this.totals = totals;
        this.due = dueStore.in(task.context());
        this.interval = requireNonNullElse(declared.settings().interval(), DEFAULT_INTERVAL);
        if (emit == Emit.LATEST || due.approximateNumEntries() > 0) {
            task.newTimer(this::publishDue).within(interval);
        }
    }

    /** Runs whatever of the user's code it takes to publish a change. */
    Update prepare(byte[] cell, Total before, Total after) {
        if (emit == Emit.LATEST || emit == Emit.FINAL) {
            return new Update(cell, after, false, null, null);
        }
        Update update = prepare(cell, after);
        return emit == Emit.EACH || !Arrays.equals(update.result(), aggregation.result(aggregator, cell, before))
                ? update
                : new Update(cell, after, false, null, null);
    }

    /** The same, for a total that is to be published whatever the mode. */
    Update prepare(byte[] cell, Total total) {
        return new Update(
                cell,
                total,
                true,
                aggregation.result(aggregator, cell, total),
                task.followers().exist() ? aggregation.value(aggregator, cell, total) : null);
    }

    void updated(Update update, Headers headers, @Nullable SourceRecord cause) {
        if (update.isWanted()) {
            publish(update, update.total().timestamp(), headers, cause);
        } else if (emit == Emit.LATEST) {
            due.putIfAbsent(update.cell(), DUE);
        }
    }

    /** Publishes the total now if it is waiting for its interval. The stored one is right even if that fails, so the next may succeed. */
    void flush(byte[] cell) {
        if (due.get(cell) == null) {
            return;
        }
        due.put(cell, null);
        if (cells.has(cell)) {
            Total total = totals.apply(cell);
            try {
                publish(
                        RecordFailure.guard(DeadLetterReason.STEP_FAILED, () -> prepare(cell, total)),
                        task.now(),
                        HeaderSets.empty(),
                        null);
            } catch (RecordFailure failure) {
                refuse(
                        new SourceRecord(topic, -1, -1, task.now(), cells.groupOf(cell), null, HeaderSets.empty()),
                        failure);
            }
        }
    }

    void giveAgain(byte[] cell, @Nullable Object value, Headers headers, SourceRecord replay) {
        forward(replay, cell, value, task.now(), headers);
    }

    /** Ends something that the step has not counted as coming in, as a dead letter. */
    void refuse(SourceRecord source, RecordFailure failure) {
        task.stats().events().add(StepStats.Event.IN);
        task.deadLetter(StepRecord.of(source), failure);
    }

    /** A round that is too long for one slice, or for the steps that follow, is taken up again where it paused. */
    private Duration publishDue(Deadline slice) {
        if (round.isEmpty()) {
            try (KeyValueIterator<byte[], byte[]> all = due.all()) {
                all.forEachRemaining(entry -> round.add(entry.key));
            }
        }
        while (!round.isEmpty() && task.mayRelease()) {
            flush(round.remove());
            if (slice.hasPassed()) {
                return round.isEmpty() ? interval : Timer.AT_ONCE;
            }
        }
        return round.isEmpty() ? interval : WHILE_FULL;
    }

    /** Where no one record has caused a total, the total stands in for the source record. */
    private void publish(Update update, long timestamp, Headers headers, @Nullable SourceRecord cause) {
        byte[] group = cells.groupOf(update.cell());
        SourceRecord itself = new SourceRecord(
                topic,
                -1,
                -1,
                update.total().isEmpty() ? timestamp : update.total().timestamp(),
                group,
                update.result(),
                headers);
        Sink sink = output;
        try {
            if (sink != null) {
                long accepted = sink.limit().accepts(timestamp) ? timestamp : task.now();
                Headers fitting = sink.limit().fits(group, update.result(), headers) ? headers : HeaderSets.empty();
                task.send(new CheckedRecord(
                        sink,
                        RecordFailure.guard(
                                DeadLetterReason.UNWRITABLE_OUTPUT,
                                () -> sink.record(group, update.result(), accepted, fitting))));
            }
        } catch (RecordFailure refused) {
            // The replay of a row only publishes its total again, but that of an event would count it twice.
            refuse(cause != null && cells == Cells.OF_ROWS ? cause.with(cause.origin(), null) : itself, refused);
            return;
        }
        task.stats().events().add(StepStats.Event.PUBLISHED);
        if (task.followers().exist()) {
            forward(cause != null ? cause : itself, update.cell(), update.value(), timestamp, headers);
        }
    }

    private void forward(SourceRecord source, byte[] cell, @Nullable Object value, long timestamp, Headers headers) {
        task.forward(new StepRecord(
                source.resumingAt(task.spec().name(), cell), cells.groupOf(cell), null, value, timestamp, headers));
    }

    /**
     * A total that is ready to be stored.
     *
     * @param isWanted whether it is to be published at once, as these bytes and as this object
     */
    record Update(
            byte[] cell,
            Total total,
            boolean isWanted,
            byte @Nullable [] result,
            @Nullable Object value) {}
}
