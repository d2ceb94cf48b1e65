package io.tributary.function;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.internal.HeaderSets;
import io.tributary.join.GlobalJoin;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.processor.api.Record;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;

class FunctionTests {

    @Test
    void functionsChainWithJoinsFilterOnNullAndNeverSeeOne() {
        try (Driver driver = App.offline(Chain.class).drive()) {
            driver.send("table", "K", "row")
                    .send("in", "k", "k")
                    .send("in", "k", "skip")
                    .send("in", "k", null)
                    .send("in", "k", "K", "unit", "kg");

            assertThat(driver.read("out"))
                    .extracting(Message::value, result -> result.header("seen"))
                    .containsExactly(tuple("k:K+row", "none"), tuple("k:K+row", "kg"));
            assertThat(driver.read("beside")).hasSize(2).allMatch(result -> result.header("seen") == null);
            assertThat(driver.app().stats("upper").drops().byName())
                    .containsEntry("filtered", 1L)
                    .containsEntry("null-value", 1L);
        }
    }

    @Test
    void changingTheKeyFailsTheRecordWithItsOriginalHeaders() {
        try (Driver driver = App.offline(Chain.class).drive()) {
            driver.send("table", "K", "row").send("in", "rekey", "k");

            assertThat(driver.read("out")).isEmpty();
            assertThat(driver.deadLetters()).singleElement().satisfies(letter -> {
                assertThat(letter.reason()).isEqualTo("step-failed");
                assertThat(letter.header("seen")).isNull();
                assertThat(letter.header(KafkaHeaders.DLT_EXCEPTION_MESSAGE)).contains("may not change the key");
            });
        }
    }

    @Test
    void theRecordFormMustBeOnBothSides() {
        assertThat(App.offline(HalfRecord.class).failure())
                .contains("Function 'half' uses Kafka's Record", "Function<Record<K, V>, Record<K, R>>");
    }

    static class Chain {

        @Bean
        @StreamFunction(from = "in")
        UnaryOperator<String> upper() {
            return value -> value.equals("skip") ? null : value.toUpperCase(Locale.ROOT);
        }

        @Bean
        KeyValueMapper<Object, String, String> byValue() {
            return (key, value) -> value;
        }

        @Bean
        @GlobalJoin(after = "upper", table = "table", keyMapper = "byValue")
        ValueJoiner<String, String, String> join() {
            return (value, row) -> value + "+" + row;
        }

        @Bean
        @StreamFunction(after = "join")
        BiFunction<String, String, String> keyed() {
            return (key, value) -> key + ":" + value;
        }

        @Bean
        @StreamFunction(after = "keyed", to = "out")
        Function<Record<String, String>, Record<String, String>> headers() {
            return record -> {
                HeaderSets.set(
                        record.headers(),
                        "seen",
                        requireNonNullElse(HeaderSets.text(record.headers(), "unit"), "none"));
                return record.key().equals("rekey") ? record.withKey("other") : record;
            };
        }

        @Bean
        @StreamFunction(after = "keyed", to = "beside")
        Function<CharSequence, String> sibling() {
            return CharSequence::toString;
        }
    }

    static class HalfRecord {
        @Bean
        @StreamFunction(from = "in", to = "out")
        Function<Record<String, String>, String> half() {
            return Record::value;
        }
    }
}
