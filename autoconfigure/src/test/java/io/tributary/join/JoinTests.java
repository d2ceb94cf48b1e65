package io.tributary.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.internal.settings.TributaryProperties;
import io.tributary.runtime.internal.DropReason;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.kstream.ValueJoinerWithKey;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import tools.jackson.databind.JsonNode;

class JoinTests {

    @Test
    void chainsJoinsAndPassesKeyTimestampAndHeaders() {
        try (Driver driver = App.offline(Shop.class).drive()) {
            driver.send("app-customers", "c1", Shop.ADA)
                    .send("app-orders", "o1", Shop.order("c1"), "traceparent", "t-1", "__TypeId__", "a.B");
            driver.send("app-products", "p1", "{\"title\":\"Tea\"}").send("app-orders", null, Shop.order("c1"));

            List<Message> results = driver.read("app-enriched");
            assertThat(results).extracting(Message::pair).containsExactly("o1=Ada/p1?", "null=Ada/Tea");
            assertThat(results.get(0).timestamp()).isEqualTo(Driver.START.toEpochMilli());
            assertThat(results.get(0).headers()).extracting(Header::key).containsExactly("traceparent");
        }
    }

    @Test
    void settingsOverrideTheAnnotation() {
        App app = App.offline(Shop.class)
                .with(
                        "tributary.joins.with-customer.on-miss=DROP",
                        "tributary.joins.withCustomer.to=middle",
                        "tributary.joins.with-product.from=middle");
        try (Driver driver = app.drive()) {
            driver.send("app-customers", "c1", Shop.ADA)
                    .send("app-orders", "o1", Shop.order("c1"))
                    .send("app-orders", "o2", Shop.order("nobody"));

            assertThat(driver.read("middle")).hasSize(1);
            assertThat(driver.pairs("app-enriched")).containsExactly("o1=Ada/p1?");
            assertThat(driver.deadLetters()).isEmpty();
            assertThat(app.stats("withCustomer").drops().get(DropReason.MISS)).isOne();
        }
    }

    @Test
    void environmentVariablesOverrideTheAnnotation() {
        Map<String, Object> variables = Map.of(
                "TRIBUTARY_JOINS_WITHPRODUCT_TO",
                "other",
                "TRIBUTARY_SHUTDOWN_TIMEOUT",
                "5s",
                "TRIBUTARY_SERVICE_HOST",
                "host",
                "TRIBUTARY_PORT_80_TCP",
                "x");
        App app = App.offline(Shop.class)
                .initializing(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)));
        try (Driver driver = app.drive()) {
            driver.send("app-customers", "c1", Shop.ADA).send("app-orders", "o1", Shop.order("c1"));

            assertThat(driver.read("other")).hasSize(1);
            assertThat(app.bean(TributaryProperties.class).shutdownTimeout()).hasSeconds(5);
        }
    }

    @Test
    void aStepThatIsSwitchedOffKeepsItsSettings() {
        App app = App.offline(Shop.class)
                .with(
                        "tributary.joins.with-product.enabled=false",
                        "tributary.topics.app-products.table.store=memory",
                        "tributary.joins.with-customer.to=out");
        try (Driver driver = app.drive()) {
            assertThat(driver.app().factory().getTopology().describe().toString())
                    .contains("app-customers")
                    .doesNotContain("app-products");
        }
    }

    @Test
    void everyShapeOfJoinerAndKeyFansOutFromOneSourceAndOneStore() {
        try (Logs logs = new Logs("io.tributary.join");
                Driver driver = App.offline(Shapes.class, OnAClass.class).drive()) {
            driver.send("names", "c1", Shop.ADA)
                    .send("names", "k", "{\"name\":\"Kay\"}")
                    .send("numbers", new TestRecord<>(new LongSerializer().serialize("", 7L), Message.bytes("seven")));
            driver.send("in", "k", "{\"inner\":{\"customerId\":\"c1\",\"number\":7}}");

            assertThat(driver.pairs("out"))
                    .containsExactlyInAnyOrder(
                            "k=by stream key: Kay",
                            "k=k has Ada",
                            "k=by mapper: c1 Ada",
                            "k=by map: 7 seven",
                            "k=by field: Ada",
                            "k=by class: {\"name\":\"Ada\"}");
            assertThat(driver.app().factory().getTopology().describe().globalStores())
                    .hasSize(2);
            assertThat(logs.containing("'withKey' is a ValueJoinerWithKey")).hasSize(1);

            driver.send("in", "other", "{\"inner\":null}");
            assertThat(driver.deadLetters())
                    .hasSize(6)
                    .allMatch(letter -> letter.reason().equals("miss"));
        }
    }

    static class Shapes {

        @Bean
        @GlobalJoin(from = "in", table = "names", to = "out")
        ValueJoiner<JsonNode, Shop.Customer, String> byStreamKey() {
            return (value, row) -> "by stream key: " + row.name();
        }

        @Bean
        @GlobalJoin(from = "in", table = "names", mappedKey = "inner.customerId", to = "out")
        ValueJoinerWithKey<String, JsonNode, Shop.Customer, String> withKey() {
            return (key, value, row) -> key + " has " + row.name();
        }

        @Bean
        KeyValueMapper<String, Outer<Inner>, String> mapper() {
            return (key, value) -> value.getInner() == null ? null : value.getInner().customerId;
        }

        @Bean
        @GlobalJoin(from = "in", table = "names", keyMapper = "mapper", to = "out")
        ValueJoinerWithStreamAndMappedKey<String, String, Outer<Inner>, Shop.Customer, String> byMapper() {
            return (key, mapped, value, row) -> "by mapper: " + mapped + " " + row.name();
        }

        @Bean
        @GlobalJoin(from = "in", table = "numbers", mappedKey = "inner.number", to = "out")
        ValueJoinerWithStreamAndMappedKey<String, Long, Map<String, Object>, String, String> byMap() {
            return (key, mapped, value, row) -> "by map: " + mapped + " " + row;
        }

        @Bean
        @GlobalJoin(from = "in", table = "names", mappedKey = "inner.customerId", to = "out")
        ValueJoiner<Outer<Inner>, Shop.Customer, String> byField() {
            return (value, row) -> "by field: " + row.name();
        }
    }

    @GlobalJoin(from = "in", table = "names", mappedKey = "inner.customerId", to = "out")
    static class OnAClass implements ValueJoiner<JsonNode, String, String> {

        @Override
        public String apply(JsonNode value, String row) {
            return "by class: " + row;
        }
    }

    public static class Outer<T> {

        private T held;

        public T getInner() {
            return held;
        }

        public void setInner(T inner) {
            held = inner;
        }
    }

    public static class Inner {
        public String customerId;
    }
}
