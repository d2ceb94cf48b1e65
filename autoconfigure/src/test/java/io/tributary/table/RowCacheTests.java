package io.tributary.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.function.StreamFunction;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Scope;
import org.springframework.util.Assert;
import tools.jackson.databind.JsonNode;

class RowCacheTests {

    @ParameterizedTest
    @CsvSource({",true,false", "true,true,true", "false,false,false"})
    void recordsAreSharedAndOtherTypesDecodedAfreshUnlessToldOtherwise(
            Boolean setting, boolean recordsShared, boolean treesShared) {
        App app = setting == null
                ? App.offline(Shop.class)
                : App.offline(Shop.class).with("tributary.topics.app-customers.table.share-rows=" + setting);
        try (Driver driver = app.drive()) {
            GlobalTable<String, Shop.Customer> records =
                    app.bean(GlobalTables.class).table("app-customers", String.class, Shop.Customer.class);
            GlobalTable<String, JsonNode> trees =
                    app.bean(GlobalTables.class).table("app-customers", String.class, JsonNode.class);
            assertThat(records.find("c1")).isEmpty();
            driver.send("app-customers", "c1", Shop.ADA);

            assertThat(isShared(records)).isEqualTo(recordsShared);
            assertThat(isShared(trees)).isEqualTo(treesShared);

            driver.send("app-customers", "c1", null);
            assertThat(records.find("c1")).isEmpty();
            assertThat(trees.find("c1")).isEmpty();
        }
    }

    @Test
    void aDeserializerThatRecoversIsAskedAgainAndAPrototypeMayDeclareATable() {
        try (Driver driver = App.offline(Outage.class).drive()) {
            driver.send("names", "k", "Ada").send("in", "k", "during");
            driver.app().bean(Outage.class).down.set(false);
            driver.send("in", "k", "after");

            assertThat(driver.deadLetters()).extracting(Message::value).containsExactly("during");
            assertThat(driver.pairs("out")).containsExactly("k=Ada");
        }
    }

    static class Outage {

        final AtomicBoolean down = new AtomicBoolean(true);

        @Bean
        Serde<Shop.Customer> registrySerde() {
            return Serdes.serdeFrom((topic, row) -> Message.bytes(row.name()), (topic, bytes) -> {
                Assert.state(!down.get(), "The registry is down");
                return new Shop.Customer(Message.text(bytes));
            });
        }

        @Bean
        @Scope("prototype")
        @StreamFunction(from = "in", to = "out")
        BiFunction<String, String, String> lookUp(GlobalTables tables) {
            GlobalTable<String, Shop.Customer> names = tables.table("names", String.class, Shop.Customer.class);
            return (key, value) -> names.find(key).orElseThrow().name();
        }
    }

    private static boolean isShared(GlobalTable<String, ?> table) {
        Object first = table.find("c1").orElseThrow();
        return first == table.find("c1").orElseThrow();
    }
}
