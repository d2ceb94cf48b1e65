package io.tributary.command.internal.handler;

import static java.util.Objects.requireNonNull;

import io.tributary.command.internal.server.Parcel;
import io.tributary.command.internal.server.Posted;
import io.tributary.command.internal.server.ResponseQueue;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.Timer;
import io.tributary.runtime.internal.records.PartitionedValue;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Gives one task's responses to the dispatcher as soon as their transaction has committed, with no record in the outbox. The same
 * transaction notes which commands are in doubt, so that a later owner of the task can make up for what was not delivered.
 */
final class MemoryResponses {

    /** The note reaches this far ahead, as writing it for each command would cost what the outbox does. */
    private static final int OFFSETS_AHEAD = 1_000;

    private static final Duration TICK = Duration.ofMillis(200);

    /** Clearing the note takes a transaction, which is not worth it between two commands. */
    private static final int QUIET_TICKS = 5;

    private final StepTask task;
    private final HandledCommands handled;
    private final ResponseQueue queue;
    private final BooleanSupplier isAllowed;
    private final Posted posted = new Posted();
    private final Timer timer;
    private @Nullable Parcel uncommitted;
    private HandledCommands.@Nullable Offsets noted;

    /** No command below this offset is taken, and none at all until the first has arrived. */
    private long next = Long.MAX_VALUE;

    private int quietTicks;

    MemoryResponses(StepTask task, HandledCommands handled, ResponseQueue queue, BooleanSupplier isAllowed) {
        this.task = task;
        this.handled = handled;
        this.queue = queue;
        this.isAllowed = isAllowed;
        this.timer = task.thread().newTimer(task.context(), slice -> tick());
        task.onClose(this::close);
    }

    void arrived(SourceRecord command) {
        if (next == Long.MAX_VALUE && command.replay() == null) {
            next = command.offset();
        }
    }

    /** Not for a replay, nor for a held command that others have passed, as neither is among the offsets in doubt. */
    boolean takes(SourceRecord command) {
        return command.offset() >= next
                && command.replay() == null
                && queue.fromMemory().hasRoom()
                && !task.isStopping()
                && isAllowed.getAsBoolean();
    }

    /** Takes what would have gone to the outbox, once the response has been stored. */
    void add(long offset, Record<byte[], Object> response) {
        Parcel parcel = uncommitted != null ? uncommitted : begin(offset);
        if (offset >= requireNonNull(noted).to()) {
            note(noted.from(), offset + OFFSETS_AHEAD);
        }
        parcel.add(((PartitionedValue) response.value()).value(), response.headers());
        next = offset + 1;
    }

    private Parcel begin(long offset) {
        note(posted.firstUnfinished(offset), offset + OFFSETS_AHEAD);
        Parcel parcel = queue.fromMemory().newParcel(offset);
        uncommitted = parcel;
        task.thread().pace().afterTransaction(hasCommitted -> transactionEnded(parcel, hasCommitted));
        quietTicks = 0;
        timer.within(TICK);
        return parcel;
    }

    @SuppressWarnings("ReferenceEquality")
    private void transactionEnded(@Nullable Parcel parcel, boolean hasCommitted) {
        if (parcel == null || parcel != uncommitted) {
            return;
        }
        uncommitted = null;
        if (hasCommitted) {
            queue.post(parcel, posted);

        } else {
            parcel.release();
        }
    }

    private @Nullable Duration tick() {
        if (uncommitted != null || (++quietTicks < QUIET_TICKS && !task.isStopping())) {
            return TICK;
        }
        long from = posted.firstUnfinished(next);
        if (from == next) {
            forgetNote();
            handled.setInDoubt(null);
            return null;
        }
        note(from, next);
        return TICK;
    }

    private void note(long from, long to) {
        HandledCommands.Offsets offsets = new HandledCommands.Offsets(from, to);
        if (!offsets.equals(noted)) {
            task.thread().addLooseEnds(noted == null ? 1 : 0);
            noted = offsets;
            handled.setInDoubt(offsets);
        }
    }

    private void forgetNote() {
        task.thread().addLooseEnds(noted == null ? 0 : -1);
        noted = null;
    }

    private void close() {
        timer.stop();
        transactionEnded(uncommitted, false);
        forgetNote();
    }
}
