package io.tributary.runtime.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CommitsTests {

    private final Commits commits = new Commits();
    private final AtomicInteger requests = new AtomicInteger();

    @Test
    void aBacklogDoesNotHoldUpAQuickCommit() {
        commitTakes(Duration.ofMillis(1));
        commits.soon(requests::incrementAndGet);

        Waits.patiently().until(() -> commits.request(false));
        assertThat(requests).hasValue(1);
    }

    @Test
    void afterOneSlowCommitOnlyAnIdleThreadCommitsAtOnce() {
        commitTakes(Duration.ofHours(1));
        commits.soon(requests::incrementAndGet);

        Waits.steadily(
                Duration.ofMillis(300), () -> assertThat(commits.request(false)).isFalse());
        assertThat(commits.request(true)).isTrue();
        assertThat(requests).hasValue(1);
    }

    @Test
    void dearCommitsAreFollowedByARestThatEnds() {
        commits.inTime(requests::incrementAndGet);
        commitTakes(Duration.ofHours(1));
        long before = System.nanoTime();
        commitTakes(Duration.ofHours(1));
        commits.soon(requests::incrementAndGet);
        commits.inTime(requests::incrementAndGet);

        Waits.patiently().until(() -> commits.request(true));
        assertThat(Duration.ofNanos(System.nanoTime() - before)).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
        assertThat(requests).hasValue(1);
    }

    @Test
    void workAfterAQuietTimeIsCommittedAtOnceUnlessStreamsHasDoneSo() {
        commits.inTime(requests::incrementAndGet);
        assertThat(commits.request(false)).isTrue();

        commits.inTime(requests::incrementAndGet);
        commitTakes(Duration.ofMillis(1));
        Waits.steadily(
                Duration.ofMillis(300), () -> assertThat(commits.request(true)).isFalse());
        assertThat(requests).hasValue(1);
    }

    @Test
    void onlyACommitThatManyHaveAskedForWaitsForMoreAndNotForEver() {
        commitTakes(Duration.ofHours(1));
        commits.soon(requests::incrementAndGet);
        assertThat(commits.expectsMore()).isFalse();
        IntStream.range(0, 100).forEach(command -> commits.soon(requests::incrementAndGet));
        assertThat(commits.expectsMore()).isTrue();

        assertThat(commits.request(true)).isTrue();
        assertThat(commits.expectsMore()).isFalse();
        commits.soon(requests::incrementAndGet);
        assertThat(commits.expectsMore()).isFalse();

        assertThat(commits.request(true)).isTrue();
        commitTakes(Duration.ofMillis(1));
        IntStream.range(0, 100).forEach(command -> commits.soon(requests::incrementAndGet));
        Waits.patiently().until(() -> !commits.expectsMore());
    }

    @Test
    void aRequestOutlastsARebalanceButNotItsTask() {
        Runnable request = requests::incrementAndGet;
        commits.inTime(request);
        commits.forgetUrgent();
        commits.withdraw(() -> {});
        assertThat(commits.request(true)).isTrue();

        commits.inTime(request);
        commits.withdraw(request);
        assertThat(commits.request(true)).isFalse();
    }

    @Test
    void anIdleThreadDoesNotRestWhereStreamsKeepsItsOwnInterval() {
        commitTakes(Duration.ofHours(1));
        commitTakes(Duration.ofHours(1));
        commits.soon(requests::incrementAndGet);

        assertThat(commits.request(true)).isTrue();
    }

    private void commitTakes(Duration time) {
        commits.took(time.toNanos());
        commits.endRound();
    }
}
