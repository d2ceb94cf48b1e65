package io.tributary.failure;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.testing.Service;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.slf4j.MDC;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;

class ConcurrentCallTests {

    private final Service service = new Service();

    @Test
    void callsFillTheirBoundAndEachKeyKeepsItsOrder() {
        try (Driver driver = step("concurrency=5").drive()) {
            List<String> sent = IntStream.range(0, 200)
                    .mapToObj(number -> number % 20 + "=block " + number)
                    .toList();
            sent.forEach(pair -> driver.send("app-in", pair.split("=", -1)[0], pair.split("=", -1)[1]));
            eventually(() ->
                    assertThat(driver.app().stats("step").inFlight().sum()).isEqualTo(5));
            eventually(() -> assertThat(service.running).hasValue(5));
            service.letGo.countDown();

            assertThat(byKey(driver.await("app-out", 200).stream().map(Message::pair)))
                    .isEqualTo(byKey(sent.stream()));
            assertThat(service.mostAtOnce).hasValue(5);
            assertThat(service.calls).hasSize(200);
        }
    }

    @Test
    void retriesAndATimeoutHoldUpOnlyTheirOwnKey() {
        try (Driver driver = step(
                        "concurrency=4", "timeout=2s", "retry.max-retries=1", "retry.delay=1h", "retry.max-delay=1h")
                .drive()) {
            driver.send("app-in", "a", "once")
                    .send("app-in", "a", "behind")
                    .send("app-in", "b", "block")
                    .send("app-in", "c", "free");
            assertThat(driver.await("app-out", 1)).extracting(Message::value).containsExactly("free");
            eventually(() -> {
                driver.advance(Duration.ofMillis(1));
                assertThat(service.count("block") - service.running.get()).isOne();
            });
            driver.run(Duration.ofMillis(100));

            driver.advance(Duration.ofHours(1));

            assertThat(driver.await("app-out", 2)).extracting(Message::value).containsExactly("once", "behind");
            assertThat(driver.await("app.dead-letters", 1).get(0).header(KafkaHeaders.DLT_EXCEPTION_MESSAGE))
                    .contains("timeout of 2000 ms");
            assertThat(service.count("block")).isEqualTo(2);
        }
    }

    @Test
    void aFutureIsWaitedForInFunctionsAndWaitingJoins() {
        try (Driver driver = App.offline(Futures.class).withBean(service).drive()) {
            driver.send("in", "k", "first")
                    .send("in", "k", "throw")
                    .send("in", "k", "")
                    .send("in", "k", "last");
            assertThat(driver.await("app.dead-letters", 1).get(0).header(KafkaHeaders.DLT_EXCEPTION_FQCN))
                    .isEqualTo(IllegalStateException.class.getName());
            eventually(() -> {
                driver.advance(Duration.ofMillis(20));
                assertThat(driver.app().stats("join").held().sum()).isEqualTo(2);
            });
            driver.send("rows", "k", "row");

            assertThat(driver.await("out", 2)).extracting(Message::value).containsExactly("first+row", "last+row");
        }
    }

    @Test
    void aFutureThatNothingWouldWaitForIsRefused() {
        assertThat(App.offline(PlainFuture.class).failure())
                .contains("Function 'plain' gives a java.util.concurrent.Future", "CompletableFuture");
        assertThat(step("concurrency=-1").failure()).contains("Function 'step'", "concurrency must be at least 0");
        assertThat(step("concurrency=2").streams("group.protocol=streams").failure())
                .contains("group.protocol=streams");
    }

    @Test
    void anOutageStopsPreparedCallsFromBeginning() {
        try (Driver driver = step("concurrency=8", "max-outage=10m").drive()) {
            service.down.set(true);
            IntStream.range(0, 500).forEach(number -> driver.send("app-in", "k" + number, "v"));
            driver.run(Duration.ofSeconds(30));
            assertThat(service.calls).hasSizeLessThan(40);
            service.down.set(false);

            driver.await("app-out", 500);
            assertThat(driver.deadLetters()).isEmpty();
        }
    }

    @Test
    void theLoggingContextFollowsACall() {
        try (Driver driver = App.offline(Whereabouts.class).drive();
                MDC.MDCCloseable unused = MDC.putCloseable("tenant", "north")) {
            assertThat(driver.send("in", "k", "v").await("out", 1).get(0).value())
                    .startsWith("north Thread[")
                    .contains("tributary-step-where-");
        }
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void callsRunOnVirtualThreadsIfBootSaysSo() {
        try (Driver driver = App.offline(Whereabouts.class)
                .with("spring.threads.virtual.enabled=true")
                .drive()) {
            assertThat(driver.send("in", "k", "v").await("out", 1).get(0).value())
                    .contains("VirtualThread[");
        }
    }

    private App step(String... settings) {
        return App.offline(Service.Step.class).withBean(service).step(settings);
    }

    private static Map<String, List<String>> byKey(Stream<String> pairs) {
        return pairs.collect(Collectors.groupingBy(pair -> pair.split("=", -1)[0]));
    }

    static class Futures {
        @Bean
        @StreamFunction(from = "in")
        Function<String, CompletableFuture<String>> later(Service service) {
            return text -> CompletableFuture.supplyAsync(() -> text.isEmpty() ? null : service.call(text));
        }

        @Bean
        @GlobalJoin(after = "later", table = "rows", waitFor = "1h", concurrency = 3, to = "out")
        ValueJoiner<String, String, CompletionStage<String>> join() {
            return (text, row) -> CompletableFuture.completedStage(text + "+" + row);
        }
    }

    static class PlainFuture {
        @Bean
        @StreamFunction(from = "in", to = "out")
        Function<String, Future<String>> plain() {
            return CompletableFuture::completedFuture;
        }
    }

    static class Whereabouts {
        @Bean
        @StreamFunction(from = "in", concurrency = 2, to = "out")
        Function<String, String> where() {
            return text -> MDC.get("tenant") + " " + Thread.currentThread();
        }
    }
}
