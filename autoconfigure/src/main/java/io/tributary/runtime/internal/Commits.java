package io.tributary.runtime.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** When one stream thread asks Streams for a commit: at once while commits are cheap, and less often as they get dear. */
final class Commits {

    private static final long WORK_BEFORE_URGENT = Duration.ofMillis(10).toNanos();
    /** Kafka's own interval under exactly-once. */
    private static final long USUAL_INTERVAL = Duration.ofMillis(100).toNanos();
    /** This much is put down to the network, which no rest would make quicker. */
    private static final long CHEAP = Duration.ofMillis(50).toNanos();

    private static final int REST_PER_EXCESS = 4;
    private static final long LONGEST_REST = Duration.ofSeconds(1).toNanos();

    /** So many requests for one commit come from callers whose next ones are on their way. */
    private static final int CROWD = 64;

    private @Nullable Runnable urgent;
    private @Nullable Runnable ordinary;
    private Deadline urgentDue = after(0);
    private Deadline ordinaryDue = after(0);
    private Deadline rested = after(0);
    private int urgentRequests;
    private long committing;
    private long last;
    /** Otherwise Streams commits at its own interval, so that a rest would only delay answers. */
    private boolean asksForAll;

    /** A backlog gets as much time as the last commit took, or slow brokers would leave it next to none. */
    void soon(Runnable request) {
        if (urgent == null) {
            urgentDue = after(Math.max(WORK_BEFORE_URGENT, last));
            urgentRequests = 0;
        }
        urgent = request;
        urgentRequests++;
    }

    /** Whether the next commit is worth a short wait for more records to share it. */
    boolean expectsMore() {
        return urgent != null && urgentRequests >= CROWD && !urgentDue.hasPassed();
    }

    void inTime(Runnable request) {
        ordinary = request;
        asksForAll = true;
    }

    /** For each part of a commit, whoever has asked for it. */
    void took(long nanos) {
        committing += nanos;
        ordinary = null;
    }

    /** One slow commit, such as the first, says little. */
    void endRound() {
        if (committing > 0) {
            long rest = Math.min(LONGEST_REST, REST_PER_EXCESS * Math.max(0, Math.min(committing, last) - CHEAP));
            rested = after(asksForAll ? rest : 0);
            ordinaryDue = after(Math.max(USUAL_INTERVAL, rest));
            last = committing;
            committing = 0;
        }
    }

    void forgetUrgent() {
        urgent = null;
    }

    /** For a task that closes. */
    void withdraw(Runnable request) {
        ordinary = request.equals(ordinary) ? null : ordinary;
    }

    /** Asks for a commit if one is due, and says whether it has. */
    boolean request(boolean isIdle) {
        boolean isDue = (urgent != null && rested.hasPassed() && (isIdle || urgentDue.hasPassed()))
                || (ordinary != null && ordinaryDue.hasPassed());
        if (isDue) {
            // Any task's request commits them all. That of the last to have worked is sure to be heard.
            requireNonNull(ordinary != null ? ordinary : urgent).run();
            urgent = null;
            ordinary = null;
        }
        return isDue;
    }

    /** A poll must not wait beyond the next commit. */
    Duration longestPoll(Duration wanted) {
        Duration left = urgent != null ? rested.remaining() : ordinary != null ? ordinaryDue.remaining() : wanted;
        return left.compareTo(wanted) < 0 ? left.plusMillis(1) : wanted;
    }

    private static Deadline after(long nanos) {
        return Deadline.after(Duration.ofNanos(nanos));
    }
}
