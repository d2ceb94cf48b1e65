package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tributary.aggregate.Emit;
import io.tributary.aggregate.TableAggregator;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.Deadline;
import io.tributary.internal.FrameWriter;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.Text;
import io.tributary.internal.Types;
import io.tributary.topology.internal.Outlet;
import io.tributary.topology.internal.Parcel;
import io.tributary.topology.internal.StepLogic;
import io.tributary.topology.internal.StepSpec;
import io.tributary.topology.internal.StepStats;
import io.tributary.topology.internal.StepTask;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Keeps the totals and publishes them. It cannot skip an update, so any failure here stops the application. */
final class TotalKeeper implements StepLogic {

    private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(1);
    private static final Duration SOON = Duration.ofMillis(10);
    private static final byte[] DUE = new FrameWriter().toBytes();

    private final StepTask task;
    private final Layout layout;
    private final TableAggregator<Object, Object, Object> aggregator;
    private final KeyValueStore<byte[], byte[]> totals;
    private final KeyValueStore<byte[], byte[]> due;
    private final Queue<byte[]> round = new ArrayDeque<>();
    private @Nullable Cancellable continuing;

    TotalKeeper(StepTask task, Layout layout) {
        this.task = task;
        this.layout = layout;
        this.aggregator = Types.checked(task.bean());
        this.totals = task.context().getStateStore(layout.totals());
        this.due = task.context().getStateStore(layout.due());
        if (layout.settings().emit() == Emit.LATEST || due.approximateNumEntries() > 0) {
            task.schedule(requireNonNullElse(layout.settings().interval(), DEFAULT_INTERVAL), this::beginRound);
        }
    }

    @Override
    public void process(Parcel parcel) {
        byte[] group = requireNonNull(parcel.origin().key());
        RowChange change = RowChange.fromBytes(requireNonNull(parcel.origin().value()));
        Total before = total(group);
        Total after = orStop(
                group,
                () -> task.call(parcel, () -> layout.folding().apply(aggregator, before, change, parcel.timestamp())));
        totals.put(
                group,
                after == null ? null : orStop(group, () -> layout.changelog().checked(group, after.toBytes())));

        Emit emit = layout.settings().emit();
        if (emit == Emit.LATEST) {
            due.putIfAbsent(group, DUE);
            return;
        }
        byte[] result = result(group, after);
        if (emit == Emit.EACH || !Arrays.equals(result, result(group, before))) {
            long timestamp = before == null ? parcel.timestamp() : Math.max(before.timestamp(), parcel.timestamp());
            boolean headersFit = layout.output().limit().fits(group, result, parcel.headers());
            boolean timeFits = layout.output().limit().accepts(timestamp);
            publish(
                    group,
                    result,
                    timeFits ? timestamp : task.context().currentSystemTimeMs(),
                    headersFit ? parcel.headers() : HeaderSets.empty());
        }
    }

    private void beginRound(long now) {
        if (round.isEmpty()) {
            try (KeyValueIterator<byte[], byte[]> all = due.all()) {
                all.forEachRemaining(entry -> round.add(entry.key));
            }
            continueRound(now);
        }
    }

    /** A round that is too long for one transaction goes on in the next. */
    private void continueRound(long now) {
        Deadline slice = task.timeSlice();
        while (!round.isEmpty() && !slice.hasPassed()) {
            byte[] group = round.remove();
            publish(group, result(group, total(group)), now, HeaderSets.empty());
            due.delete(group);
        }
        if (!round.isEmpty() && continuing == null) {
            continuing = task.schedule(SOON, this::continueRound);
        } else if (round.isEmpty() && continuing != null) {
            continuing.cancel();
            continuing = null;
        }
    }

    private void publish(byte[] group, byte @Nullable [] result, long timestamp, Headers headers) {
        task.send(layout.output(), orStop(group, () -> layout.output().record(group, result, timestamp, headers)));
        task.stats().events().add(StepStats.Event.PUBLISHED);
    }

    private byte @Nullable [] result(byte[] group, @Nullable Total total) {
        return orStop(group, () -> layout.folding().result(aggregator, total));
    }

    private @Nullable Total total(byte[] group) {
        byte[] stored = totals.get(group);
        return stored == null ? null : Total.fromBytes(stored);
    }

    private <T extends @Nullable Object> T orStop(byte[] group, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException ex) {
            throw new IllegalStateException(
                    layout.spec() + " failed for the group " + Text.line(Bytes.wrap(group)) + ": " + Text.cause(ex)
                            + ". Stopping, since skipping the update would corrupt the total. Mend the aggregator and restart; nothing is lost.",
                    ex instanceof RecordFailure ? ex.getCause() : ex);
        }
    }

    /** What all tasks of an aggregate share. */
    record Layout(
            StepSpec spec,
            AggregateSettings settings,
            String totals,
            String due,
            Outlet changelog,
            Outlet output,
            Folding folding) {}
}
