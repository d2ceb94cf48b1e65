package io.tributary.runtime.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.junit.jupiter.api.Test;

class ThreadStateTests {

    private final ThreadState thread = new ThreadState(Thread.currentThread(), () -> false, () -> -1);
    private final AtomicInteger commits = new AtomicInteger();

    @Test
    void aBacklogDoesNotHoldUpAQuickCommit() {
        askAfterACommitOf(Duration.ofMillis(1));

        Waits.patiently().until(() -> thread.requestCommit(() -> false));
        assertThat(commits).hasValue(1);
    }

    @Test
    void afterASlowCommitOnlyAnIdleThreadCommitsAtOnce() {
        askAfterACommitOf(Duration.ofHours(1));

        Waits.steadily(
                Duration.ofMillis(300),
                () -> assertThat(thread.requestCommit(() -> false)).isFalse());
        assertThat(thread.requestCommit(() -> true)).isTrue();
        assertThat(commits).hasValue(1);
    }

    private void askAfterACommitOf(Duration time) {
        thread.pace().begin(ConsumerRecords.empty());
        thread.pace().excuse(time.toNanos());
        thread.pace().end();
        thread.commitSoon(commits::incrementAndGet);
    }
}
