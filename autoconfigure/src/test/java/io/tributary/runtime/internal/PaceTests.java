package io.tributary.runtime.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PaceTests {

    private final Pace pace = new Pace(partition -> true);
    private final AtomicInteger commits = new AtomicInteger();

    @Test
    void aBacklogDoesNotHoldUpAQuickCommit() {
        askAfterACommitOf(Duration.ofMillis(1));

        Waits.patiently().until(() -> pace.requestCommit(false));

        assertThat(commits).hasValue(1);
    }

    @Test
    void afterASlowCommitOnlyAnIdleThreadCommitsAtOnce() {
        askAfterACommitOf(Duration.ofHours(1));

        Waits.steadily(
                Duration.ofMillis(300),
                () -> assertThat(pace.requestCommit(false)).isFalse());

        assertThat(pace.requestCommit(true)).isTrue();
        assertThat(commits).hasValue(1);
    }

    private void askAfterACommitOf(Duration time) {
        pace.committed(time.toNanos());
        pace.endBatch();
        pace.commitSoon(commits::incrementAndGet);
    }
}
