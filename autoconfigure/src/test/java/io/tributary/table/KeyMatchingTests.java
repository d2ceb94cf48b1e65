package io.tributary.table;

import static io.tributary.testing.Json.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.join.GlobalJoin;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;
import tools.jackson.databind.JsonNode;

class KeyMatchingTests {

    @ParameterizedTest
    @CsvSource({"1,rocksdb", "2,memory", "3,memory"})
    void keysMatchExactlyIfTheyDecodeToEqualValues(long seed, String store) {
        Spellings spellings = new Spellings(seed);
        Map<Object, String> model = new HashMap<>();
        try (Driver driver = App.offline(Spellings.Views.class)
                .with(
                        "tributary.topics.app-texts.format=debezium",
                        "tributary.topics.app-texts.table.store=" + store,
                        "tributary.topics.app-records.table.store=" + store)
                .drive()) {
            for (int number = 0; number < 500; number++) {
                spellings.write(model, number, (topic, key, value) -> driver.send("app-" + topic, key, value));

                assertThat(driver.app().bean(Spellings.Views.class).rows()).isEqualTo(model);
            }
        }
    }

    @Test
    void aRowInAnotherSpellingWakesAWaitingRecordWhoseJoinerGetsItsOwnKey() {
        try (Driver driver = App.offline(ByRate.class).drive()) {
            driver.send("in", "k", json("{'region_code':'eu','rate':1.50}")).advance(Duration.ofMillis(100));
            driver.send("table", json("{'rate': 1.5, 'regionCode': 'eu'}"), "row")
                    .advance(Duration.ofMillis(100));

            assertThat(driver.pairs("out")).containsExactly("k=1.50 row");
        }
    }

    @Test
    void aNumberWrittenAsTextIsAHitUnderTheJsonFormatAndOtherwiseExplainsEachMiss() {
        try (Driver driver = App.offline(ByNumber.class)
                .with("tributary.topics.table.format=json")
                .drive()) {
            driver.send("table", "42", json("{'name':'Ada'}")).send("in", "k", json("{'customer_id':42}"));
            driver.send("table", "42", "").send("in", "deleted", json("{'customer_id':42}"));

            assertThat(driver.pairs("out")).containsExactly("k=Ada");
            assertThat(driver.deadLetters())
                    .extracting(Message::key, Message::reason)
                    .containsExactly(tuple("deleted", "miss"));
        }
        try (Logs logs = new Logs("io.tributary.serde");
                Driver driver = App.offline(ByNumber.class)
                        .with("tributary.joins.by-number.table=textual")
                        .drive()) {
            driver.send("textual", "42", Shop.ADA)
                    .send("textual", "43", Shop.ADA)
                    .send("in", "k", json("{'customerId':42}"));

            assertThat(driver.deadLetters().get(0).header(KafkaHeaders.DLT_EXCEPTION_MESSAGE))
                    .contains("keys that look like text", "tributary.topics[textual].format");
            assertThat(logs.containing("'textual' has keys that look like text"))
                    .hasSize(1);
        }
    }

    static class ByRate {

        @Bean
        KeyValueMapper<String, Spellings.Key, Spellings.Key> itself() {
            return (key, value) -> value;
        }

        @Bean
        @GlobalJoin(from = "in", table = "table", keyMapper = "itself", waitFor = "1m", to = "out")
        ValueJoinerWithStreamAndMappedKey<String, Spellings.Key, Spellings.Key, String, String> byRate() {
            return (key, mapped, value, row) -> mapped.rate() + " " + row;
        }
    }

    static class ByNumber {

        @Bean
        @GlobalJoin(from = "in", table = "table", mappedKey = "customerId", to = "out")
        ValueJoinerWithStreamAndMappedKey<String, Long, JsonNode, Shop.Customer, String> byNumber() {
            return (key, id, order, customer) -> customer.name();
        }
    }
}
