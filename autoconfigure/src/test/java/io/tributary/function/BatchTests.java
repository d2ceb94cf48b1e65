package io.tributary.function;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.runtime.internal.StepStats;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.testing.Service;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;

class BatchTests {

    private final Service service = new Service();

    @Test
    void aCallIsMadeWhenItIsFullOrHasLingered() {
        try (Driver driver = app(Lists.class, "batch=4", "linger=10s").drive()) {
            IntStream.range(0, 6)
                    .forEach(number -> driver.send("in", number % 2 == 0 ? "k" + number : null, "v" + number));
            assertThat(driver.await("out", 4)).extracting(Message::value).containsExactly("V0", "V1", "V2", "V3");
            driver.run(Duration.ofSeconds(1));
            assertThat(calls(driver)).containsExactly("[v0, v1, v2, v3]");
            driver.advance(Duration.ofSeconds(10));
            assertThat(driver.await("out", 2)).extracting(Message::pair).containsExactly("k4=V4", "null=V5");
        }
    }

    @Test
    void oneBadRecordIsOneLetterAndItsKeyKeepsItsOrder() {
        try (Driver driver = app(Lists.class, "batch=64", "on-delete=pass").drive()) {
            List<String> values = IntStream.range(0, 64)
                    .mapToObj(number ->
                            number == 21 ? "throw" : number == 22 ? "skip" : number == 40 ? null : "v" + number)
                    .toList();
            values.forEach(value -> driver.send("in", "k", value));
            assertThat(driver.await("out", 63))
                    .extracting(Message::value)
                    .isEqualTo(values.stream()
                            .filter(value -> !"throw".equals(value))
                            .map(value ->
                                    (value == null || value.equals("skip")) ? null : value.toUpperCase(Locale.ROOT))
                            .toList());
            assertThat(driver.deadLetters()).extracting(Message::value).containsExactly("throw");
            assertThat(calls(driver)).hasSizeLessThan(20);
        }
    }

    @Test
    void aWrongNumberOfResultsFailsTheRecordsThatCauseIt() {
        try (Driver driver = app(Lists.class, "batch=3").drive()) {
            driver.send("in", "a", "x").send("in", "b", "lose").send("in", "c", "y");
            assertThat(driver.await("out", 2)).extracting(Message::pair).containsExactlyInAnyOrder("a=X", "c=Y");
            assertThat(driver.await("app.dead-letters", 1).get(0).header(KafkaHeaders.DLT_EXCEPTION_MESSAGE))
                    .contains("gave 0 results for 1 records");
        }
    }

    @Test
    void aMapHasTheLatestOfEachKeyAndNullForADelete() {
        try (Driver driver = app(Maps.class, "batch=10")
                .with("tributary.topics.in.kind=rows")
                .drive()) {
            driver.send("in", "a", "1")
                    .send("in", "b", "1")
                    .send("in", "a", "2")
                    .send("in", null, "1")
                    .send("in", "b", null);
            assertThat(driver.await("app.dead-letters", 1).get(0).header(KafkaHeaders.DLT_EXCEPTION_MESSAGE))
                    .contains("no key");
            settle(driver);
            assertThat(calls(driver)).containsExactly("{a=2, b=null}");
            assertThat(driver.app().stats("step").events().get(StepStats.Event.OUT))
                    .isEqualTo(4);
        }
    }

    @Test
    void aKeyIsNeverInTwoCallsAtOnce() {
        try (Driver driver =
                app(Maps.class, "batch=2", "concurrency=4", "linger=0s").drive()) {
            driver.send("in", "a", "block").send("in", "b", "1").run(Duration.ofMillis(100));
            driver.send("in", "b", "2").send("in", "c", "1");
            eventually(() -> {
                driver.advance(Duration.ofMillis(20));
                assertThat(calls(driver)).containsExactlyInAnyOrder("{a=block, b=1}", "{c=1}");
            });
            service.letGo.countDown();
            settle(driver);
            assertThat(calls(driver)).hasSize(3).endsWith("{b=2}");
        }
    }

    @Test
    void anOutageIsSatOutWithoutSplitting() {
        try (Driver driver = app(Lists.class, "batch=100", "max-outage=10m").drive()) {
            service.down.set(true);
            IntStream.range(0, 300).forEach(number -> driver.send("in", "k" + number % 150, "v" + number));
            eventually(() -> {
                driver.run(Duration.ofSeconds(1));
                assertThat(calls(driver)).hasSizeGreaterThan(5);
            });
            service.down.set(false);
            assertThat(driver.await("out", 300).stream().filter(one -> one.key().equals("k7")))
                    .extracting(Message::value)
                    .containsExactly("V7", "V157");
            assertThat(driver.deadLetters()).isEmpty();
            assertThat(calls(driver)).hasSizeLessThan(40);
        }
    }

    @Test
    void aRecordThatAloneLooksLikeAnOutageIsFoundToo() {
        try (Driver driver = app(Lists.class, "batch=16", "max-outage=1h").drive()) {
            IntStream.range(0, 16).forEach(number -> driver.send("in", "k" + number, number == 9 ? "refuse" : "v"));
            driver.await("out", 15);
            driver.advance(Duration.ofHours(2));
            assertThat(driver.await("app.dead-letters", 1))
                    .extracting(Message::key)
                    .containsExactly("k9");
        }
    }

    @Test
    void withoutMaxOutageADependencyThatIsDownGetsOneCall() {
        try (Driver driver = app(Lists.class, "batch=50").drive()) {
            service.down.set(true);
            IntStream.range(0, 50).forEach(number -> driver.send("in", "k" + number % 7, "v"));
            driver.await("app.dead-letters", 50);
            assertThat(calls(driver)).hasSize(1);
        }
    }

    @Test
    void aFutureOfAListOfRecordsIsWaitedFor() {
        try (Driver driver = app(Futures.class, "batch=2").drive()) {
            driver.send("in", "a", "x", "tenant", "north").send("in", "b", "y");
            assertThat(driver.await("out", 2))
                    .extracting(Message::pair, one -> one.header("tenant"))
                    .containsExactly(tuple("a=x2", "north"), tuple("b=y2", null));
        }
    }

    @Test
    void mistakesFailAtStartup() {
        assertThat(app(Service.Step.class, "batch=5").failure())
                .contains("has batch, but is a Function of java.lang.String", "Consumer<List<V>>");
        assertThat(app(Service.Step.class, "linger=1s").failure()).contains("has linger, but no batch");
        assertThat(app(Lists.class, "batch=10001").failure()).contains("batch must be at most 10000");
        assertThat(app(Lists.class, "batch=5", "follow=true").failure()).contains("has follow and batch");
    }

    private App app(Class<?> beans, String... settings) {
        return App.offline(beans).withBean(service).withBean(new Calls()).step(settings);
    }

    private static List<String> calls(Driver driver) {
        return driver.app().bean(Calls.class).all;
    }

    private static void settle(Driver driver) {
        eventually(() -> {
            driver.advance(Duration.ofMillis(60));
            assertThat(driver.app().stats("step").held().sum()).isZero();
        });
    }

    static class Calls {
        final List<String> all = new CopyOnWriteArrayList<>();
    }

    static class Lists {
        @Bean
        @StreamFunction(from = "in", to = "out")
        Function<List<String>, List<String>> step(Service service, Calls calls) {
            return values -> {
                calls.all.add(values.toString());
                return values.stream()
                        .filter(value -> !value.equals("lose"))
                        .map(service::call)
                        .map(value -> value.equals("skip") ? null : value.toUpperCase(Locale.ROOT))
                        .toList();
            };
        }
    }

    static class Maps {
        @Bean
        @StreamFunction(from = "in")
        Consumer<Map<String, @Nullable String>> step(Service service, Calls calls) {
            return rows -> {
                calls.all.add(rows.toString());
                rows.values().stream().filter(Objects::nonNull).forEach(service::call);
            };
        }
    }

    static class Futures {
        @Bean
        @StreamFunction(from = "in", to = "out")
        Function<List<Record<String, String>>, CompletableFuture<List<Record<String, String>>>> step() {
            return records -> CompletableFuture.supplyAsync(() -> records.stream()
                    .map(one -> one.withValue(one.value() + records.size()))
                    .toList());
        }
    }
}
