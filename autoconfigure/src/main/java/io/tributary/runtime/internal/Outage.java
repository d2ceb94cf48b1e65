package io.tributary.runtime.internal;

import io.tributary.internal.Text;
import io.tributary.plan.internal.StepSpec;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether one step's dependency is down, as all its tasks on this instance see it. During an outage one record at a time is
 * let through as a probe: the oldest, so that records come out in order. Since that one may simply be bad, one that has
 * not failed yet sometimes follows it at once.
 */
final class Outage {

    private static final Logger log = LoggerFactory.getLogger(Outage.class);
    private static final long FIRST_PAUSE = 250;
    private static final long LONGEST_PAUSE = 5_000;

    /** An outage that was given up on is over when nothing has failed for this long. */
    private static final long QUIET = 60_000;

    private final StepSpec spec;
    private final StepStats stats;
    private final long maxMillis;
    private final LongAdder successes = new LongAdder();
    private volatile State state = State.UP;
    private long failedRecords;
    private long failedBefore;
    private long began;
    private long lastFailure;
    private long nextProbe;
    private int rounds;
    private int tasks;
    private boolean untriedDue;
    private @Nullable Probe probing;

    Outage(StepSpec spec, StepStats stats) {
        this.spec = spec;
        this.stats = stats;
        this.maxMillis = spec.calls().maxOutage().toMillis();
    }

    static long pauseMillis(int round) {
        return Math.min(LONGEST_PAUSE, FIRST_PAUSE << Math.min(round, 10));
    }

    boolean isDown() {
        return state == State.DOWN;
    }

    /** Also ends the holding, if it has lasted for {@code max-outage}. */
    boolean isDown(long now) {
        if (isDown()) {
            giveUpIfDue(now);
        }
        return isDown();
    }

    synchronized void begin(Throwable failure, long now) {
        if (state == State.UP) {
            log.warn(
                    "{} holds its records for up to {}, as a dependency seems to be down: {}",
                    spec,
                    spec.calls().maxOutage(),
                    Text.cause(failure));
            began = now;
            nextProbe = now;
            rounds = 0;
            untriedDue = false;
            failedBefore = failedRecords;
            enter(State.DOWN);
        }
    }

    /** Counts a record's first failure. */
    synchronized Tally recordFailed(long now) {
        return new Tally(now, successes.sum(), ++failedRecords);
    }

    synchronized Tally tallySince(Tally earlier) {
        return new Tally(
                earlier.time(), successes.sum() - earlier.successes(), failedRecords - earlier.failedRecords());
    }

    /** Whether a record that has been failing since then must now be a dead letter. */
    synchronized boolean hasLastedTooLong(long firstFailure, long now) {
        if (state == State.GIVEN_UP && now - lastFailure > QUIET) {
            enter(State.UP);
        }
        lastFailure = now;
        giveUpIfDue(now);
        return state == State.GIVEN_UP || now - firstFailure >= maxMillis;
    }

    /** A call that was already in flight when the outage began proves nothing. */
    void succeeded(boolean wasProbe) {
        if (state != State.UP && (wasProbe || state == State.GIVEN_UP)) {
            recover();
        }
        if (maxMillis > 0 && state == State.UP) {
            successes.increment();
        }
    }

    /** Which record the caller may try now, if any. It must report back with {@link #probeEnded}. */
    synchronized @Nullable Probe takeProbe(boolean hasUntried, long now) {
        if (probing != null) {
            return null;
        }
        probing = untriedDue && hasUntried ? Probe.UNTRIED : now >= nextProbe ? Probe.OLDEST : null;
        return probing;
    }

    /** After a probe that neither failed nor succeeded, such as a record that was dropped, the next is due at once. */
    synchronized void probeEnded(boolean failed, long now) {
        if (failed) {
            untriedDue = probing == Probe.OLDEST && (failedRecords - failedBefore < 2 || rounds % 4 == 3);
            nextProbe = probing == Probe.OLDEST ? now + pauseMillis(rounds++) : nextProbe;
        }
        probing = null;
    }

    /** Counts one more task, until the result is run. What the last one knew of the dependency goes with it. */
    synchronized Runnable open() {
        tasks++;
        return this::close;
    }

    private synchronized void close() {
        if (--tasks == 0) {
            enter(State.UP);
        }
    }

    /** With no record left to probe with, nothing could end the outage. */
    void endIfNothingIsHeld() {
        if (isDown() && stats.held().sum() == 0) {
            enter(State.UP);
        }
    }

    private synchronized void giveUpIfDue(long now) {
        if (isDown() && now - began >= maxMillis) {
            log.error(
                    "{} has sat out an outage for its max-outage of {}. Records that fail are now dead letters, until one succeeds.",
                    spec,
                    spec.calls().maxOutage());
            lastFailure = now;
            enter(State.GIVEN_UP);
        }
    }

    private synchronized void recover() {
        if (state != State.UP) {
            log.info("{} goes on, as its dependency answers again", spec);
            enter(State.UP);
        }
    }

    private synchronized void enter(State next) {
        state = next;
        stats.setOutage(next == State.DOWN);
        stats.incidents().setGivenUp(next == State.GIVEN_UP);
    }

    enum Probe {
        OLDEST,
        UNTRIED
    }

    /** The step's successes, and its records that have failed, up to a moment or since then. */
    record Tally(long time, long successes, long failedRecords) {}

    private enum State {
        UP,
        DOWN,
        GIVEN_UP
    }
}
