package io.tributary.command.internal.handler;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.SagaHeaders;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.Agenda;
import io.tributary.runtime.internal.StepStats;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.Timer;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.runtime.internal.records.StepRecord;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The timers of one task's keys. They are kept beside the states, and so commit with them. One that is due writes its command to the
 * handler's own partition, behind all that came before, and counts until that arrives. So a command that comes first can still cancel it.
 */
final class Timers {

    private static final StoredFormat FORMAT = new StoredFormat("timer", 1);
    private static final StoredFormat COUNT = new StoredFormat("number of timers", 1);
    /** No serde gives a key that starts like this. */
    private static final byte[] RESERVED = {-1, 't', 'r', 'i', 'b', -1};

    private static final byte[] COUNT_KEY = reserved('#', new byte[0]);
    /** A caller's command waits behind no more than these. */
    private static final int MOST_UNDER_WAY = 200;
    /** Behind a lasting backlog, timers would otherwise fall ever further behind. */
    private static final long LONGEST_BETWEEN = 100;
    /** A poll can end after a timer's time by as long as the timer's interval, so the last stretch is taken in short ones. */
    private static final long LAST_STRETCH = 250;

    private final StepTask task;
    private final LoggedStore logged;
    private final KeyValueStore<byte[], byte[]> store;
    private final Sink own;
    private final Runnable commitSoon;
    private final Agenda agenda;
    private final Timer clockwork;
    private final SplittableRandom tokens = new SplittableRandom();
    private long count;
    private int underWay;
    private long lastFired;

    Timers(StepTask task, LoggedStore logged, Sink own, Runnable commitSoon) {
        this.task = task;
        this.logged = logged;
        this.store = logged.in(task.context());
        this.own = own;
        this.commitSoon = commitSoon;
        this.agenda = new Agenda(store, reserved('t', new byte[0]));
        this.clockwork = task.newTimer(this::fireDue);
        byte[] stored = store.get(COUNT_KEY);
        this.count = stored == null ? 0 : COUNT.reader(stored).int64();
        task.stats().timers().add(count);
        task.onClose(() -> task.stats().timers().add(-count));
        clockwork.within(Timer.AT_ONCE);
    }

    /** Throws if the timer could not be stored or fired, and otherwise returns what sets it. Without a command, that cancels it. */
    Runnable prepare(byte[] key, String name, long time, @Nullable SentCommand command) {
        byte[] subject = FORMAT.writer().bytes(key).text(name).toBytes();
        if (command == null) {
            return () -> remove(subject);
        }
        long token = tokens.nextLong();
        command.headers()
                .remove(SagaHeaders.DEPTH)
                .add(
                        SagaHeaders.TIMER,
                        ByteBuffer.allocate(1 + Long.BYTES + subject.length)
                                .put((byte) FORMAT.version())
                                .putLong(token)
                                .put(subject)
                                .array());
        CheckedRecord unused = command.to(own, task.now());
        byte[] entry = logged.checked(
                reserved('n', subject),
                FORMAT.writer()
                        .int64(time)
                        .int64(token)
                        .bytes(command.toBytes())
                        .toBytes());
        return () -> {
            remove(subject);
            store.put(reserved('n', subject), entry);
            count(1);
            if (agenda.move(subject, Agenda.NEVER, time)) {
                clockwork.within(until(time));
            }
        };
    }

    /** Is told of each timer's command as it comes, before any is held. */
    void arrived() {
        underWay = Math.max(0, underWay - 1);
        if (underWay == MOST_UNDER_WAY / 2) {
            clockwork.within(Timer.AT_ONCE);
        }
    }

    /** Whether the header is that of a timer which still stands. */
    boolean stands(byte[] header) {
        return subjectOf(header) != null;
    }

    /** For a timer whose command has ended, in whichever way. */
    void end(byte[] header) {
        byte[] subject = subjectOf(header);
        if (subject != null) {
            remove(subject);
        }
    }

    /** Null also for a header that no timer has written. */
    private byte @Nullable [] subjectOf(byte[] header) {
        if (header.length <= 1 + Long.BYTES) {
            return null;
        }
        long token = ByteBuffer.wrap(header).getLong(1);
        byte[] subject = Arrays.copyOfRange(header, 1 + Long.BYTES, header.length);
        Entry entry = find(subject);
        return entry != null && entry.token() == token ? subject : null;
    }

    private @Nullable Duration fireDue(Deadline slice) {
        long now = task.now();
        underWay = now - lastFired < LONGEST_BETWEEN ? underWay : Math.min(underWay, MOST_UNDER_WAY / 2);
        boolean mayFire = underWay <= MOST_UNDER_WAY / 2 && task.mayRelease();
        for (Agenda.Entry due : mayFire ? agenda.dueBy(now, MOST_UNDER_WAY - underWay) : List.<Agenda.Entry>of()) {
            fire(due, now);
        }
        long next = agenda.earliest();
        return next == Agenda.NEVER
                ? null
                : next <= now ? (mayFire ? Timer.AT_ONCE : task.thread().clock().tick()) : until(next);
    }

    private void fire(Agenda.Entry due, long now) {
        Entry entry = requireNonNull(find(due.subject()));
        SentCommand command = SentCommand.fromBytes(entry.command());
        agenda.move(due.subject(), due.time(), Agenda.NEVER);
        try {
            task.send(RecordFailure.guard(DeadLetterReason.UNWRITABLE_OUTPUT, () -> command.to(own, now)));
            underWay++;
            lastFired = now;
        } catch (RecordFailure limitWasLowered) {
            remove(due.subject());
            task.stats().events().add(StepStats.Event.IN);
            task.deadLetter(
                    StepRecord.of(new SourceRecord(
                            own.topic(),
                            task.context().taskId().partition(),
                            -1,
                            now,
                            command.key(),
                            command.value(),
                            command.headers())),
                    limitWasLowered);
        }
        commitSoon.run();
    }

    private void remove(byte[] subject) {
        Entry entry = count == 0 ? null : find(subject);
        if (entry != null) {
            agenda.move(subject, entry.time(), Agenda.NEVER);
            store.put(reserved('n', subject), null);
            count(-1);
        }
    }

    private @Nullable Entry find(byte[] subject) {
        byte[] stored = store.get(reserved('n', subject));
        FrameReader frame = stored == null ? null : FORMAT.reader(stored);
        return frame == null ? null : new Entry(frame.int64(), frame.int64(), frame.bytes());
    }

    private void count(int change) {
        count += change;
        task.stats().timers().add(change);
        store.put(COUNT_KEY, count == 0 ? null : COUNT.writer().int64(count).toBytes());
    }

    private Duration until(long time) {
        long left = Math.max(time, task.now()) - task.now();
        return Duration.ofMillis(left > LAST_STRETCH ? left - LAST_STRETCH + 1 : Math.max(1, Math.min(left, 10)));
    }

    private static byte[] reserved(char kind, byte[] rest) {
        return ByteBuffer.allocate(RESERVED.length + 1 + rest.length)
                .put(RESERVED)
                .put((byte) kind)
                .put(rest)
                .array();
    }

    /** @param token tells it from an earlier timer with its name */
    private record Entry(long time, long token, byte[] command) {}
}
