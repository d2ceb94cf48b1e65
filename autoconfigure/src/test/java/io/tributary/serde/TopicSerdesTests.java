package io.tributary.serde;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.google.protobuf.StringValue;
import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.util.function.ThrowingSupplier;
import tools.jackson.core.JacksonException;

class TopicSerdesTests {

    @Test
    void aSettingBeatsABeanWhichBeatsKafkasOwnAndJson() {
        try (App app = App.offline(Beans.class)
                .with(
                        "tributary.topics[fx.rates].value-serde=shouting",
                        "tributary.topics.My_Topic.value-serde=" + Backwards.class.getName())
                .start()) {
            TopicSerdes serdes = app.bean(TopicSerdes.class);

            assertThat(write(serdes.value("fx.rates", CharSequence.class), "abc"))
                    .isEqualTo("ABC");
            assertThat(write(serdes.value("My_Topic", String.class), "abc")).isEqualTo("cba");
            assertThat(write(serdes.value("any", CharSequence.class), "abc")).isEqualTo("ABC");
            assertThat(write(serdes.value("any", String.class), "abc")).isEqualTo("abc");
            assertThat(serdes.key("any", long.class).serializer().serialize("any", 1L))
                    .hasSize(8);
            assertThat(read(serdes.value("any", new ParameterizedTypeReference<List<Key>>() {}), "[{\"zone\":\"z\"}]"))
                    .containsExactly(new Key("z", null));
        }
    }

    @Test
    void valuesFollowBootsMapperButKeysDoNot() {
        try (App app = App.offline()
                .with(
                        "spring.jackson.property-naming-strategy=SNAKE_CASE",
                        "spring.jackson.serialization.indent-output=true")
                .start()) {
            TopicSerdes serdes = app.bean(TopicSerdes.class);

            assertThat(write(serdes.key("any", Key.class), new Key("z", "a")))
                    .isEqualTo("{\"zone\":\"z\",\"accountId\":\"a\"}");
            assertThat(write(serdes.value("any", Key.class), new Key("z", "a"))).contains("\"account_id\" : \"a\"");
        }
    }

    @Test
    void untidyJsonReadsLikeCleanJsonAndNoRecordNamesAClass() {
        try (App app = App.offline().start()) {
            TopicSerdes serdes = app.bean(TopicSerdes.class);
            Serde<Shop.Order> orders = serdes.value("any", Shop.Order.class);

            assertThat(List.of(
                            "\uFEFF{\"customerId\":\"c\"}",
                            "{\r\n \"customerId\": \"c\"\r\n}\r\n",
                            "{\"CustomerID\":\"c\"}",
                            "{\"customerId\":\"c\",\"extra\":[1],\"quantity\":null}"))
                    .allSatisfy(json -> assertThat(read(orders, json)).isEqualTo(new Shop.Order("c", null, 0, null)));
            assertThat(read(serdes.value("any", Tick.class), "{\"e\":\"trade\",\"E\":5}"))
                    .isEqualTo(new Tick("trade", 5));
            assertThat(List.of("", "{} {}", "{\"quantity\":1.5}"))
                    .allSatisfy(
                            json -> assertThatThrownBy(() -> read(orders, json)).isInstanceOf(JacksonException.class));
            assertThatThrownBy(() ->
                            read(serdes.value("any", Typed.class), "{\"@class\":\"" + Typed.class.getName() + "\"}"))
                    .hasMessageContaining("denied");
            assertThatThrownBy(() -> read(serdes.value("any", Naming.class), "{\"type\":\"java.lang.String\"}"))
                    .hasMessageContaining("may not name a class");
        }
    }

    @Test
    void aWholeNumberMayHaveAPointButIsNeverRounded() {
        record Counts(int small, Long large) {}
        try (App app = App.offline().start()) {
            Serde<Counts> counts = app.bean(TopicSerdes.class).value("any", Counts.class);

            assertThat(read(counts, "{\"small\":1200.0,\"large\":9007199254740993.00}"))
                    .isEqualTo(new Counts(1200, 9_007_199_254_740_993L));
            assertThat(read(counts, "{\"small\":-1.2e3}")).isEqualTo(new Counts(-1200, null));
            assertThat(List.of("2.5", "1.00000000000000000001", "1e999999999", "1e-999999999", "1e9999999999"))
                    .allSatisfy(number -> assertThatThrownBy(() -> read(counts, "{\"large\":" + number + "}"))
                            .isInstanceOf(JacksonException.class)
                            .hasMessageContaining(number));
            assertThatThrownBy(() -> read(counts, "{\"small\":3000000000.0}")).hasMessageContaining("out of range");
        }
    }

    @Test
    void protobufPlugsInAsABean() {
        try (Driver driver = App.offline(Protobuf.class).drive()) {
            driver.send(
                    "in",
                    new TestRecord<>(
                            Message.bytes("k"), StringValue.of("hello ").toByteArray()));
            driver.send(
                    "table",
                    new TestRecord<>(Message.bytes("k"), StringValue.of("world").toByteArray()));
            driver.advance(Duration.ofMillis(100));

            assertThat(driver.records("out"))
                    .singleElement()
                    .extracting(TestRecord::value)
                    .isEqualTo(StringValue.of("hello world").toByteArray());
        }
    }

    private static <T> String write(Serde<T> serde, T value) {
        return Message.text(serde.serializer().serialize("any", value));
    }

    private static <T> T read(Serde<T> serde, String text) {
        return serde.deserializer().deserialize("any", Message.bytes(text));
    }

    record Key(String zone, String accountId) {}

    record Tick(String e, long E) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
    record Typed() {}

    record Naming(Class<?> type) {}

    public static class Backwards extends Serdes.WrapperSerde<String> {
        public Backwards() {
            super(
                    (topic, text) ->
                            Message.bytes(new StringBuilder(text).reverse().toString()),
                    new StringDeserializer());
        }
    }

    static class Beans {
        @Bean
        List<Serde<String>> inUse(TopicSerdes serdes) {
            return List.of(serdes.key("fx.rates", String.class), serdes.key("My_Topic", String.class));
        }

        @Bean
        Serde<CharSequence> shouting() {
            return Serdes.serdeFrom(
                    (topic, text) -> Message.bytes(text.toString().toUpperCase(Locale.ROOT)),
                    (topic, bytes) -> Message.text(bytes));
        }
    }

    static class Protobuf {

        @Bean
        Serde<StringValue> greetingSerde() {
            return Serdes.serdeFrom(
                    (topic, message) -> message.toByteArray(),
                    (topic, bytes) -> ThrowingSupplier.of(() -> StringValue.parseFrom(bytes))
                            .get());
        }

        @Bean
        @StreamFunction(from = "in")
        Function<StringValue, StringValue> first() {
            return value -> value;
        }

        @Bean
        @GlobalJoin(after = "first", table = "table", waitFor = "1m", to = "out")
        ValueJoiner<StringValue, StringValue, StringValue> greet() {
            return (value, row) -> StringValue.of(value.getValue() + row.getValue());
        }
    }
}
