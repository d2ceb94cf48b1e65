package io.tributary.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.function.StreamFunction;
import io.tributary.internal.HeaderSets;
import io.tributary.runtime.internal.DropReason;
import io.tributary.table.GlobalTables;
import io.tributary.table.internal.DslJoins;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.util.Assert;

class DeadLetterTests {

    @Test
    void aFailureLateInAChainKeepsTheSourceRecord() {
        try (Driver driver = App.offline(Shop.class)
                .with("tributary.joins.with-product.type=inner")
                .drive()) {
            String order = " " + Shop.order("c1") + "\r\n";
            driver.send("app-customers", "c1", Shop.ADA).send("app-orders", "o0", null);
            driver.send(
                    "app-orders",
                    "o1",
                    order,
                    "__TypeId__",
                    "a.B",
                    DeadLetterHeaders.TRUNCATED,
                    "value",
                    DeadLetterHeaders.REASON,
                    "earlier");

            assertThat(driver.deadLetters()).singleElement().satisfies(letter -> {
                assertThat(letter.pair()).isEqualTo("o1=" + order);
                assertThat(letter.header("__TypeId__")).isEqualTo("a.B");
                assertThat(letter.headers().headers(DeadLetterHeaders.REASON)).hasSize(1);
                assertThat(Stream.of(
                                        DeadLetterHeaders.STEP,
                                        DeadLetterHeaders.REASON,
                                        DeadLetterHeaders.MAPPED_KEY,
                                        DeadLetterHeaders.TRUNCATED,
                                        KafkaHeaders.DLT_ORIGINAL_TOPIC)
                                .map(letter::header))
                        .containsExactly("withProduct", "miss", "p1", null, "app-orders");
                assertThat(ByteBuffer.wrap(HeaderSets.bytes(letter.headers(), KafkaHeaders.DLT_ORIGINAL_OFFSET))
                                .getLong())
                        .isOne();
            });
        }
    }

    @Test
    void textFromARecordStaysOneBoundedLine() {
        try (Driver driver = App.offline(Shop.class).drive()) {
            driver.send("app-customers", "c1", Shop.ADA)
                    .send("app-orders", "o1", Shop.order("a\r\nb" + "c".repeat(10_000)))
                    .send("app-orders", "o2", Shop.order("c1", "throw"));

            List<Message> letters = driver.deadLetters();
            assertThat(letters.get(0).header(DeadLetterHeaders.MAPPED_KEY))
                    .startsWith("a\\u000d\\u000abccc")
                    .hasSizeLessThan(600);
            assertThat(letters.get(1).header(KafkaHeaders.DLT_EXCEPTION_MESSAGE))
                    .isEqualTo("asked to\\u000d\\u000athrow");
        }
    }

    @Test
    void partsAreLeftOutUntilTheDeadLetterFits() {
        try (Driver driver =
                App.offline(Shop.class).streams("max.request.size=20000").drive()) {
            String big = "x".repeat(19_900);
            driver.send("app-orders", "k", "x".repeat(18_000))
                    .send("app-orders", "k", big)
                    .send("app-orders", "k", "x", "big", big)
                    .send("app-orders", big, "x");

            assertThat(driver.deadLetters())
                    .allMatch(letter ->
                            letter.header(KafkaHeaders.DLT_ORIGINAL_TOPIC).equals("app-orders"))
                    .extracting(letter -> letter.header(DeadLetterHeaders.TRUNCATED))
                    .containsExactly(
                            "stacktrace",
                            "stacktrace,value",
                            "stacktrace,value,headers",
                            "stacktrace,value,headers,key");
        }
    }

    @Test
    void aStepIsRetriedBeforeItFails() {
        try (Driver driver = App.offline(Flaky.class)
                .with("tributary.functions.flaky.retry.max-retries=2", "tributary.functions.flaky.retry.delay=1ms")
                .drive()) {
            driver.send("in", "a", "2").send("in", "b", "3");

            assertThat(driver.pairs("out")).containsExactly("a=attempt 3");
            assertThat(driver.deadLetters())
                    .extracting(letter -> letter.header(KafkaHeaders.DLT_EXCEPTION_MESSAGE))
                    .containsExactly("attempt 3");
        }
    }

    @Test
    void onFailureStopHaltsForAFailureButNotForAMiss() {
        try (Driver driver = App.offline(Shop.class)
                .with("tributary.errors.on-failure=stop", "tributary.errors.dead-letter-topic=letters")
                .drive()) {
            driver.send("app-orders", "o1", Shop.order("nobody"));

            assertThatThrownBy(() -> driver.send("app-orders", "o2", "broken"))
                    .hasStackTraceContaining("Step 'withCustomer' failed on app-orders-0@1 (unreadable-record)");
            assertThat(driver.read("letters")).extracting(Message::reason).containsExactly("miss");
        }
    }

    @Test
    void aHandWrittenJoinDeadLettersARecordThatMeetsAnUnreadableRow() {
        try (Driver driver = App.offline(ByHand.class).drive()) {
            driver.send("table", "a", "broken")
                    .send("table", "b", Shop.ADA)
                    .send("in", "1", "a")
                    .send("in", "2", "b");

            assertThat(driver.pairs("out")).containsExactly("2=Ada");
            assertThat(driver.deadLetters())
                    .extracting(Message::pair, Message::reason)
                    .containsExactly(tuple("1=a", "unreadable-row"));

            driver.send("in", "3", "no row");
            assertThat(driver.app()
                            .bean(DslJoins.class)
                            .stats()
                            .get("mine")
                            .drops()
                            .get(DropReason.MISS))
                    .isOne();
        }
    }

    static class Flaky {
        @Bean
        @StreamFunction(from = "in", to = "out")
        BiFunction<String, String, String> flaky() {
            Map<String, Integer> attempts = new HashMap<>();
            return (key, failures) -> {
                int attempt = attempts.merge(key, 1, Integer::sum);
                Assert.state(attempt > Integer.parseInt(failures), "attempt " + attempt);
                return "attempt " + attempt;
            };
        }
    }

    static class ByHand {
        @Bean
        String byHand(StreamsBuilder builder, GlobalTables tables) {
            tables.table("table", String.class, Shop.Customer.class)
                    .join(
                            builder.stream("in", Consumed.with(Serdes.String(), Serdes.String())),
                            (key, value) -> value,
                            (key, mapped, value, row) -> row.name(),
                            Named.as("mine"))
                    .to("out", Produced.valueSerde(Serdes.String()));
            return "done";
        }
    }
}
