package io.tributary.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Logs;
import io.tributary.testing.Shop;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

class StartupErrorTests {

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            joins.with-product.after=withCustmer | Join 'withProduct' comes after "withCustmer", but there is no step of that name. | Use one of: withCustomer.
            joins.with-customer.after=withProduct | Join 'withCustomer' comes after itself: withCustomer after withProduct after withCustomer. | give one of these steps 'from'
            joins.with-customer.enabled=false | Join 'withProduct' comes after Join 'withCustomer', which is switched off. | Enable that step
            joins.with-customer.from= | Join 'withCustomer' has neither 'from' nor 'after'. | Set exactly one
            joins.with-customer.table= | Join 'withCustomer' has no 'table'. | tributary.joins.with-customer.table
            joins.with-customer.mapped-key=custmerId | Join 'withCustomer' has mappedKey "custmerId", but io.tributary.testing.Shop$Order has no such property. | Use one of: customerId, note, productId, quantity.
            joins.with-customer.mapped-key=quantity | Join 'withCustomer' has mappedKey "quantity", which is of type java.lang.Integer, but its type arguments call for a key of type java.lang.String. | KeyValueMapper
            joins.with-customer.key-mapper=nobody | Join 'withCustomer' has keyMapper "nobody", but there is no KeyValueMapper bean of that name. | none to choose from
            joins.with-product.to= | Join 'withProduct' has no 'to', and nothing consumes it, so its output goes nowhere. | Set 'to', add a step with after = "withProduct"
            joins.with-product.to=app-orders | Join 'withProduct' writes to 'app-orders', which is also the source of its chain | Write to another topic.
            joins.with-product.to=no good | Join 'withProduct' names "no good" as its output, which is not a legal topic name. | 1 to 249 letters
            joins.with-product.to=app.dead-letters | The topic 'app.dead-letters' has two roles | Tributary's own
            joins.with-custmer.to=x | The setting tributary.joins.with-custmer.to | Under tributary.joins: Use one of: with-customer, with-product.
            joins.with-customer.wait=5s | The setting tributary.joins.with-customer.wait | wait-for
            create-topic=all | The setting tributary.create-topic | create-topics
            topics.fx.rates.table.store=memory | The setting tributary.topics.fx.rates.table.store | tributary.topics[fx.rates]
            hooks.nobody.config.url=x | The setting tributary.hooks.nobody.config.url | Use one of
            joins.with-customer.on-miss=skip | tributary.joins.with-customer.on-miss cannot be "skip" | Use one of: dead-letter, drop.
            joins.with-customer.wait-for=5 seconds | tributary.joins.with-customer.wait-for cannot be "5 seconds" | such as 500ms, 5s or 2m
            joins.with-customer.max-waiting=0 | max-waiting must be at least 1, but is 0 | Correct that setting.
            topics.app-orders.value-serde=nobody | tributary.topics[app-orders].value-serde names 'nobody', which is neither a bean nor a class | Name a Serde class in full
            topics.app-orders.key-serde=org.apache.kafka.common.serialization.Serdes$LongSerde | a serde for java.lang.Long, but the topic is used with java.lang.String | Name a serde for java.lang.String
            """)
    void aWrongSettingNamesItsCauseAndRemedy(String setting, String cause, String remedy) {
        assertThat(App.offline(Shop.class).with("tributary." + setting).failure())
                .containsSubsequence(cause, "\n", remedy);
    }

    @Test
    void theApplicationNeedsAName() {
        assertThat(App.offline(Shop.class).with("spring.application.name=").failure())
                .contains("The Streams application id is empty.", "Set spring.application.name");
    }

    @Test
    void valueTypesMustFitBetweenSteps() {
        assertThat(App.offline(Shop.class, WrongValue.class).failure())
                .contains(
                        "Function 'next' takes values of type java.lang.Long, but Join 'withProduct' before it returns java.lang.String.",
                        "Change one of the two types");
    }

    @Test
    void keyTypesMustFitBetweenSteps() {
        assertThat(App.offline(Shop.class, WrongKey.class).failure())
                .contains("Function 'next' takes keys of type java.lang.Long", "one key type along the chain");
    }

    @Test
    void aKeySerdeNeedsAKeyTypeToConvertTo() {
        App app = App.offline(Unresolved.class)
                .with("nowhere=in", "tributary.topics.out.key-serde=" + Serdes.LongSerde.class.getName());
        assertThat(app.failure())
                .contains(
                        "Function 'step' passes key bytes from 'in' to 'out', which have different key serdes",
                        "Declare the key type");
    }

    @Test
    void aTableHasOneKeyType() {
        assertThat(App.offline(Shop.class, OtherTableKey.class).failure())
                .contains(
                        "Join 'withCustomer' looks up the table 'app-customers' with keys of type java.lang.String",
                        "java.lang.Long",
                        "Use the topic's key type in both.");
    }

    @ParameterizedTest
    @ValueSource(classes = {Raw.class, RawInside.class, Wildcard.class})
    void genericsMustBeWrittenOut(Class<?> beans) {
        assertThat(App.offline(beans).failure())
                .contains("Join 'raw' is declared as", "leaves types unknown", "Write out every type argument");
    }

    @Test
    void theAnnotationNeedsAJoiner() {
        assertThat(App.offline(NotAJoiner.class).failure())
                .contains(
                        "Join 'text' has @GlobalJoin, but is a java.lang.String.",
                        "ValueJoiner, ValueJoinerWithKey, ValueJoinerWithStreamAndMappedKey");
    }

    @Test
    void aPlaceholderNeedsAValue() {
        assertThat(App.offline(Unresolved.class).failure())
                .contains("Function 'step' has from \"${nowhere}\"", "Define that property");
    }

    @ParameterizedTest
    @CsvSource({"app-orders,steps.source", "app-customers,GlobalTables"})
    void aTopicIsNotAlsoSourcedByHand(String topic, String remedy) {
        assertThat(App.offline(Shop.class, ByHand.class)
                        .with("by-hand=" + topic)
                        .failure())
                .contains("The topic '" + topic + "' has two roles", remedy);
    }

    @Test
    void anUnreachableBrokerIsReportedWithinTheTimeout() {
        App app =
                App.offline(Shop.class).with("spring.kafka.streams.auto-startup=true", "tributary.startup-timeout=1s");
        assertThat(app.failure())
                .contains(
                        "cannot reach the Kafka broker at " + app.property("spring.kafka.bootstrap-servers"),
                        "1000 ms",
                        "spring.kafka.bootstrap-servers");
    }

    @Test
    void everyMissingTopicIsNamed() {
        App app = App.on(Kafka.shared(), Shop.class).with("tributary.create-topics=own");
        Kafka.shared().create(1, app.topic("orders"), app.topic("products"));

        assertThat(app.failure())
                .contains("Join 'withCustomer' needs the topic '" + app.topic("customers")
                        + "' as its table, but it does not exist.")
                .contains(
                        "Join 'withProduct' needs the topic '" + app.topic("enriched") + "' as its output",
                        "tributary.create-topics=all")
                .doesNotContain("dead-letters");
        assertThat(app.with("tributary.create-topics=none").failure())
                .contains("'" + app.deadLetters() + "' as its dead-letter topic");
    }

    @Test
    void aTableThatIsNotCompactedGetsAWarningAndAStateDirectoryHasOneUser() {
        try (Logs logs = new Logs("io.tributary");
                App app = App.on(Kafka.shared(), Shop.class)) {
            Kafka.shared().create(1, app.topic("products"));
            app.start();

            assertThat(logs.containing("'" + app.topic("products") + "' is not compacted"))
                    .hasSize(1);
            assertThat(logs.containing("'" + app.topic("customers") + "' is not compacted"))
                    .isEmpty();
            assertThat(app.failure())
                    .contains(
                            "Another instance is using the state directory", "its own spring.kafka.streams.state-dir");
        }
    }

    @Test
    void retriesMustFitIntoATransaction() {
        App app = App.offline(Shop.class)
                .guarantee("EXACTLY-ONCE-V2")
                .with("tributary.joins.with-customer.retry.max-retries=100");
        assertThat(app.failure())
                .contains(
                        "Join 'withCustomer' can pause between retries for longer than a transaction may last",
                        "transaction.timeout.ms");
    }

    static class WrongValue {
        @Bean
        @StreamFunction(after = "withProduct", to = "out")
        Function<Long, Long> next() {
            return value -> value;
        }
    }

    static class WrongKey {
        @Bean
        @StreamFunction(after = "withProduct", to = "out")
        BiFunction<Long, String, String> next() {
            return (key, value) -> value;
        }
    }

    static class OtherTableKey {
        @Bean
        GlobalTable<Long, String> table(GlobalTables tables) {
            return tables.table("app-customers", Long.class, String.class);
        }
    }

    @SuppressWarnings("rawtypes")
    static class Raw {
        @Bean
        @GlobalJoin(from = "in", table = "table", to = "out")
        ValueJoiner raw() {
            return (value, row) -> value;
        }
    }

    @SuppressWarnings("rawtypes")
    static class RawInside {
        @Bean
        @GlobalJoin(from = "in", table = "table", to = "out")
        ValueJoiner<List, String, String> raw() {
            return (value, row) -> row;
        }
    }

    static class Wildcard {
        @Bean
        @GlobalJoin(from = "in", table = "table", to = "out")
        ValueJoiner<?, String, String> raw() {
            return (value, row) -> row;
        }
    }

    static class NotAJoiner {
        @Bean
        @GlobalJoin(from = "in", table = "table", to = "out")
        String text() {
            return "text";
        }
    }

    static class Unresolved {
        @Bean
        @StreamFunction(from = "${nowhere}", to = "out")
        Function<String, String> step() {
            return value -> value;
        }
    }

    static class ByHand {
        @Bean
        KStream<String, String> byHand(StreamsBuilder builder, Environment environment) {
            KStream<String, String> stream =
                    builder.stream(environment.getProperty("by-hand"), Consumed.with(Serdes.String(), Serdes.String()));
            stream.to("copy");
            return stream;
        }
    }
}
