package io.tributary.runtime.internal;

import io.tributary.internal.lifecycle.Deadline;
import io.tributary.kafka.internal.FetchedRecords;
import io.tributary.kafka.internal.Pacer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/** When one stream thread gets which records, runs its timers and commits. Only that thread uses it, but for {@link #round}. */
public final class Pace implements Pacer {

    /** Asking the consumer at every turn would cost quick steps time. */
    private static final Duration BETWEEN_FETCHES = Duration.ofMillis(5);

    private static final Duration FOR_STRAGGLERS = Duration.ofMillis(2);

    final BatchSizes batches = new BatchSizes();
    final TimeBudget time = new TimeBudget(batches::excuse);
    private final Predicate<TopicPartition> takes;
    private Deadline nextFetch = Deadline.after(Duration.ZERO);
    final Commits commits = new Commits();
    private final Queue<Consumer<Boolean>> awaitingCommit = new ArrayDeque<>();

    /** Odd from the end of a poll until the start of the next. */
    private volatile long phase;

    /** @param takes whether a partition's steps have room for records */
    Pace(Predicate<TopicPartition> takes) {
        this.takes = takes;
    }

    /** Has the transaction committed as soon as the records at hand are done, so that one commit serves them all. */
    public void commitSoon(Runnable requestCommit) {
        commits.soon(requestCommit);
    }

    /** Tells the action whether the transaction is known to have committed. Something must have been written in that already. */
    public void afterTransaction(Consumer<Boolean> action) {
        awaitingCommit.add(action);
    }

    /** A number that stays the same for as long as the thread does not poll, or -1 while it does. */
    public long round() {
        long now = phase;
        return now % 2 == 1 ? now : -1;
    }

    @Override
    public ConsumerRecords<byte[], byte[]> poll(FetchedRecords fetched, Duration timeout) {
        endBatch();
        long polling = (phase + 1) & ~1L;
        phase = polling;
        try {
            List<TopicPartition> due = fetched.inTurn(takes);
            if (due.isEmpty() && commits.expectsMore()) {
                fetched.keep(fetched.fetch(FOR_STRAGGLERS));
                due = fetched.inTurn(takes);
            }
            // Streams looks for requests to commit after each poll, also after an empty one.
            boolean committing = commits.request(due.isEmpty());
            ConsumerRecords<byte[], byte[]> records =
                    committing ? ConsumerRecords.empty() : next(fetched, due, timeout);
            time.polled(committing || !records.isEmpty());
            return batches.begin(records);
        } finally {
            phase = polling | 1;
        }
    }

    @Override
    public void committed(long nanos) {
        commits.took(nanos);
        batches.excuse(nanos);
    }

    @Override
    public void transactionEnded(boolean hasCommitted) {
        while (!awaitingCommit.isEmpty()) {
            awaitingCommit.remove().accept(hasCommitted);
        }
    }

    /** The task that asked for a commit may be about to close, and Streams commits then anyway. */
    @Override
    public void reassigned() {
        commits.forgetUrgent();
    }

    private void endBatch() {
        batches.end();
        commits.endRound();
    }

    private ConsumerRecords<byte[], byte[]> next(
            FetchedRecords fetched, List<TopicPartition> atHand, Duration timeout) {
        List<TopicPartition> due = atHand;
        if (due.isEmpty() || nextFetch.hasPassed()) {
            ConsumerRecords<byte[], byte[]> records =
                    fetched.fetch(due.isEmpty() ? time.longestPoll(commits.longestPoll(timeout)) : Duration.ZERO);
            nextFetch = Deadline.after(BETWEEN_FETCHES);
            if (fetched.isEmpty()
                    && records.partitions().stream()
                            .allMatch(one ->
                                    mayPassWhole(one, records.records(one).size()))) {
                return records;
            }
            fetched.keep(records);
            due = fetched.inTurn(takes);
        }
        return batches.take(fetched, due);
    }

    private boolean mayPassWhole(TopicPartition partition, int records) {
        return takes.test(partition) && batches.mayPassWhole(partition, records);
    }
}
