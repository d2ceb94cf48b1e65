package io.tributary.join.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.Deadline;
import io.tributary.topology.internal.Parcel;
import io.tributary.topology.internal.StepLogic;
import io.tributary.topology.internal.StepStats;
import io.tributary.topology.internal.StepTask;
import java.time.Duration;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.Cancellable;
import org.jspecify.annotations.Nullable;

/** A join that parks a record until its row arrives or its deadline passes. */
final class Waiting implements StepLogic {

    private static final Duration TICK = Duration.ofMillis(20);

    private final StepTask task;
    private final Joining joining;
    private final ParkedRecords parked;
    private final WaitingLine line = new WaitingLine();
    private final long waitMillis;
    private final int maxWaiting;
    private @Nullable Cancellable ticking;

    Waiting(StepTask task, Joining joining, ParkedRecords parked, JoinSettings settings) {
        this.task = task;
        this.joining = joining;
        this.parked = parked;
        this.waitMillis = requireNonNull(settings.waitFor()).toMillis();
        this.maxWaiting = settings.maxWaiting();
        task.onClose(joining.rows().table().watch(line::rowArrived));
        task.onClose(() -> {
            task.stats().events().add(StepStats.Event.SUSPENDED, line.size());
            task.stats().waiting().add(-line.size());
        });
        parked.restore(task.context().currentSystemTimeMs() + waitMillis, ticket -> {
            task.stats().events().add(StepStats.Event.RESUMED);
            admit(ticket);
        });
    }

    @Override
    public void process(Parcel parcel) {
        Joining.Mapped mapped = joining.map(parcel);
        if (mapped == null) {
            return;
        }
        if (!line.holds(Bytes.wrap(parcel.origin().key()))) {
            Object found = joining.lookUp(mapped.keyBytes());
            if (Joining.isRow(found) || mapped.keyBytes() == null || waitMillis == 0) {
                joining.end(mapped, found);
                return;
            }
        }
        admit(parked.park(mapped, task.context().currentSystemTimeMs() + waitMillis));
        if (line.size() > maxWaiting) {
            Ticket oldest = requireNonNull(line.oldest());
            task.stats().events().add(StepStats.Event.EVICTED);
            release(oldest, joining.lookUp(oldest.mappedKey));
        }
    }

    /** Ticks only while something is parked, as each tick makes Streams commit. */
    private void admit(Ticket ticket) {
        line.add(ticket);
        task.stats().waiting().increment();
        if (ticking == null) {
            ticking = task.schedule(TICK, this::tick);
        }
    }

    private void tick(long now) {
        int before = line.size();
        Deadline budget = task.timeSlice();
        while (!budget.hasPassed()) {
            Ticket ticket = line.nextCandidate();
            if (ticket == null) {
                ticket = line.oldest();
                if (ticket == null || ticket.deadline > now) {
                    break;
                }
            }
            line.listenForRow(ticket);
            Object found = joining.lookUp(ticket.mappedKey);
            if (Joining.isRow(found) || ticket.mappedKey == null || ticket.deadline <= now) {
                release(ticket, found);
            }
        }
        if (line.size() < before) {
            task.context().commit(); // so that the results are not held back by a transaction or by linger.ms
        }
        if (line.size() == 0 && ticking != null) {
            ticking.cancel();
            ticking = null;
        }
    }

    private void release(Ticket ticket, @Nullable Object found) {
        ParkedRecord record = parked.take(ticket);
        line.remove(ticket);
        task.stats().waiting().decrement();
        try {
            joining.end(
                    RecordFailure.guard(
                            DeadLetterReason.UNREADABLE_RECORD,
                            () -> joining.remap(parked.unpack(record), ticket.mappedKey)),
                    found);
        } catch (RecordFailure failure) {
            task.deadLetter(record.origin(), failure);
        }
    }
}
