package io.tributary.failure;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.function.StreamFunction;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

/** A call that has timed out is a failure at once, and keeps its place until it ends. */
class TimeoutTests {

    private final List<CompletableFuture<String>> futures = new CopyOnWriteArrayList<>();

    @Test
    void aPlainFutureKeepsItsPlaceAndThatOfItsKey() {
        try (Driver driver = step(CompletableFuture::new).drive()) {
            IntStream.range(0, 20).forEach(number -> driver.send("in", "a", "v" + number));

            driver.await("app.dead-letters", 1);
            staysAt(1, driver);

            driver.send("in", "b", "v").send("in", "c", "v").await("app.dead-letters", 1);
            staysAt(2, driver);

            futures.get(0).complete("too late");
            driver.await("app.dead-letters", 1);
            staysAt(3, driver);
            assertThat(driver.read("out")).isEmpty();
        }
        assertThat(futures).as("once their task has closed").allMatch(CompletableFuture::isDone);
    }

    @Test
    void oneLostFutureDoesNotKeepAnOutageFromEnding() {
        try (Driver driver = step(() ->
                        futures.isEmpty() ? new CompletableFuture<>() : CompletableFuture.completedFuture("done"))
                .with("tributary.errors.max-outage=1d")
                .drive()) {
            driver.send("in", "lost", "v");
            eventually(() -> {
                driver.advance(Duration.ofMillis(20));
                assertThat(driver.app().stats("later").outage()).isPositive();
            });
            driver.run(Duration.ofSeconds(1));

            assertThat(driver.send("in", "a", "v").send("in", "b", "v").await("out", 2))
                    .extracting(Message::key)
                    .containsExactlyInAnyOrder("a", "b");
        }
    }

    @Test
    void oneThatNeverEndsIsGivenUpAtTheStallLimit() {
        try (Driver driver = step(CompletableFuture::new)
                .with("tributary.health.stall-limit=1s")
                .drive()) {
            driver.send("in", "a", "1").send("in", "a", "2").await("app.dead-letters", 2);

            assertThat(futures.get(0)).isCancelled();
        }
    }

    @Test
    void oneThatCanStopItsWorkIsCancelledAtOnce() {
        try (Driver driver = step(() -> new CompletableFuture<>() {
                    @Override
                    public boolean cancel(boolean interrupt) {
                        return completeExceptionally(new CancellationException());
                    }
                })
                .drive()) {
            driver.send("in", "a", "1").send("in", "a", "2").await("app.dead-letters", 2);

            assertThat(futures.get(0)).isCancelled();
        }
    }

    @Test
    void codeThatIgnoresTheInterruptDoesNotOverlapWithItsKeysNextCall() {
        CompletableFuture<String> letGo = new CompletableFuture<>();
        try (Driver driver = step(() -> {
                    futures.add(letGo);
                    return CompletableFuture.completedFuture(letGo.join());
                })
                .drive()) {
            driver.send("in", "a", "1").send("in", "a", "2").await("app.dead-letters", 1);
            staysAt(1, driver);

            letGo.complete("done");

            assertThat(driver.await("out", 1)).extracting(Message::pair).containsExactly("a=done");
        }
    }

    private void staysAt(int calls, Driver driver) {
        Waits.steadily(Duration.ofMillis(500), () -> {
            driver.advance(Duration.ofMillis(20));
            assertThat(futures).hasSize(calls);
        });
    }

    private App step(Supplier<CompletableFuture<String>> code) {
        return App.offline(Later.class).withBean(new Code(() -> {
            CompletableFuture<String> future = code.get();
            futures.add(future);
            return future;
        }));
    }

    record Code(Supplier<CompletableFuture<String>> call) {}

    static class Later {
        @Bean
        @StreamFunction(from = "in", concurrency = 2, timeout = "300ms", to = "out")
        Function<String, CompletableFuture<String>> later(Code code) {
            return text -> code.call().get();
        }
    }
}
