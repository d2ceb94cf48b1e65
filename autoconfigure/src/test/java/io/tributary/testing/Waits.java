package io.tributary.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waiting for a condition, with one patience for all tests. */
public final class Waits {

    private Waits() {}

    public static ConditionFactory patiently() {
        return Awaitility.await()
                .atMost(Duration.ofSeconds(90))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .pollInSameThread();
    }

    public static void eventually(org.awaitility.core.ThrowingRunnable assertion) {
        patiently().untilAsserted(assertion);
    }

    /** The assertion holds now, and all through the period. */
    public static void steadily(Duration period, org.awaitility.core.ThrowingRunnable assertion) {
        patiently()
                .during(period)
                .atMost(period.plusSeconds(30))
                .failFast(assertion)
                .until(() -> true);
    }

    /** For code under test that must block until the test lets it go. */
    public static void block(CountDownLatch latch) {
        try {
            assertThat(latch.await(120, TimeUnit.SECONDS)).isTrue();
        } catch (InterruptedException ex) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(ex);
        }
    }
}
