package io.tributary.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.command.CommandHandler;
import io.tributary.command.StatefulCommandFunction;
import io.tributary.serde.internal.Codecs;
import io.tributary.serde.internal.KeyForm;
import io.tributary.shape.Beans;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.annotation.Bean;
import org.springframework.core.ResolvableType;

/** State is stored under the bytes of its keys, so a deploy must not change those. */
class KeyFormTests {

    static Stream<Arguments> forms() {
        return Stream.of(
                Arguments.of(String.class, "", "plain text"),
                Arguments.of(UUID.class, "", "plain text"),
                Arguments.of(Long.class, "", "binary Long"),
                Arguments.of(byte[].class, "json", "? as bytes"),
                Arguments.of(String.class, "json", "JSON text"),
                Arguments.of(Integer.class, "json", "JSON number"),
                Arguments.of(Long.class, "debezium", "JSON number"),
                Arguments.of(DayOfWeek.class, "", "JSON text"),
                Arguments.of(Map.class, "", "JSON ?"),
                Arguments.of(Double.class, "json", "JSON ? as a fraction"),
                Arguments.of(LocalDate.class, "", "JSON ? as LocalDate"),
                Arguments.of(Quoted.class, "", "JSON ? with [JsonFormat]"),
                Arguments.of(Coded.class, "", "JSON ? with [JsonValue]"),
                Arguments.of(Open.class, "", "JSON {active: boolean}?"),
                Arguments.of(Line.class, "", "JSON {order: text, number: number}"),
                Arguments.of(Renamed.class, "", "JSON {order: text, number: number}"),
                Arguments.of(Part.class, "", "JSON {line: {order: text, number: number}, whole: ?}"));
    }

    @ParameterizedTest
    @MethodSource("forms")
    void aFormHasWhatDecidesTheBytes(Class<?> type, String format, String form) {
        try (App app = Beans.offline("copy from=t to=out")
                .with("tributary.topics.t.format=" + format)
                .start()) {
            ResolvableType keys = ResolvableType.forClass(type);

            assertThat(KeyForm.of(app.bean(Codecs.class).keys("t", keys), keys).text())
                    .isEqualTo(form);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "plain text, JSON text, true",
        "plain text, binary Long, true",
        "binary Long, JSON number, true",
        "JSON {a: text}, JSON {b: text}, true",
        "JSON text, JSON text, false",
        "plain text, JSON number, false",
        "JSON {a: text}, plain text, false",
        "JSON text, ? by the serde own, false"
    })
    void onlyASureChangeCounts(String before, String after, boolean isSure) {
        assertThat(new KeyForm(before).isSureToDiffer(new KeyForm(after))).isEqualTo(isSure);
    }

    @Test
    void aHandlerOrAnAggregateWithStateIsRefusedAnotherForm() {
        Kafka kafka = Kafka.shared();
        String id = Kafka.unique("keys");
        Function<String, App> withJsonIn = topic ->
                App.on(kafka, id, Counting.class).with("tributary.topics." + id + "-" + topic + ".format=json");
        withJsonIn.apply("commands").start().awaitRunning().close();

        try (App app = withJsonIn.apply("events").start()) {
            kafka.send(app.topic("commands"), "k", "{}");
            kafka.await(app.topic("totals"), 1);
        }

        assertThat(withJsonIn.apply("commands").failure())
                .contains("'counter'", "\"plain text\"", "\"JSON text\"", "add counter to tributary.dropped-steps");
        assertThat(withJsonIn.apply("totals").failure())
                .contains("'totals'", "no key would find its state", "a new pipeline");
    }

    record Line(String order, int number) {}

    record Renamed(
            @JsonProperty("order") UUID orderId,
            @JsonProperty("number") long position) {}

    record Part(Line line, Part whole) {}

    record Quoted(
            @JsonFormat(shape = JsonFormat.Shape.STRING) long id) {}

    enum Coded {
        ONE;

        @JsonValue
        int code() {
            return 1;
        }
    }

    static class Open {
        public boolean active;
    }

    static class Counting {
        @Bean
        @CommandHandler(from = "${app}-commands", events = "${app}-events")
        StatefulCommandFunction<String, Beans.Row, Integer, Beans.Row, String> counter() {
            return (key, command, context) -> {
                context.setState(context.state().orElse(0) + 1);
                context.emit(key, new Beans.Row("a", 1));
                return "ok";
            };
        }

        @Bean
        @TableAggregate(from = "${app}-events", groupBy = "group", to = "${app}-totals")
        TableAggregator<String, Beans.Row, Long> totals() {
            return TableAggregators.count();
        }
    }
}
