package io.tributary.aggregate.internal;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.runtime.internal.Agenda;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.Timer;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.streams.internal.CaughtUp;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Gives each total a tick when something is due for it, and the step has caught up with that time. */
final class Timeline {

    private static final int PAGE = 200;
    private static final Duration WHILE_BEHIND = Duration.ofMillis(100);

    final KeyValueStore<byte[], byte[]> store;

    private final StepTask task;
    private final CaughtUp.Mark mark;
    private final Cells cells;
    private final Agenda agenda;
    private final Timer timer;
    private Consumer<StepRecord> ticks = record -> {};

    Timeline(StepTask task, LoggedStore logged, CaughtUp.Mark mark, Cells cells) {
        this.task = task;
        this.mark = mark;
        this.cells = cells;
        this.store = logged.in(task.context());
        this.agenda = new Agenda(store, cells.of(new byte[] {'t'}));
        this.timer = task.newTimer(this::work);
    }

    void start(Consumer<StepRecord> taker) {
        ticks = taker;
        timer.within(Timer.AT_ONCE);
    }

    /**
     * Has the total ticked by that time, and returns when it will be. A tick that comes too early costs less than moving it for each event.
     *
     * @param planned what this has last returned, or {@link Agenda#NEVER} during a tick
     */
    long plan(byte[] cell, long planned, long wanted) {
        if (wanted < planned && agenda.move(cell, planned, wanted)) {
            timer.within(until(wanted));
        }
        return Math.min(planned, wanted);
    }

    private @Nullable Duration work(Deadline slice) {
        long now = task.now();
        while (agenda.earliest() <= now) {
            long reached = mark.reached(now, agenda.earliest());
            if (reached < agenda.earliest() || !task.mayRelease()) {
                return WHILE_BEHIND;
            }
            if (slice.hasPassed()) {
                return Timer.AT_ONCE;
            }
            agenda.dueBy(reached, PAGE).forEach(entry -> tick(entry, reached, now));
        }
        return agenda.earliest() == Agenda.NEVER ? null : until(agenda.earliest());
    }

    private void tick(Agenda.Entry entry, long reached, long now) {
        agenda.move(entry.subject(), entry.time(), Agenda.NEVER);
        byte[] change = new EventChange(reached, reached, null, entry.subject(), null).toBytes();
        ticks.accept(StepRecord.of(
                new SourceRecord("", -1, -1, now, cells.groupOf(entry.subject()), change, HeaderSets.empty())));
    }

    private Duration until(long time) {
        return Duration.ofMillis(Math.max(1, time - task.now()));
    }
}
