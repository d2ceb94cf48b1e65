package io.tributary.serde;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.tributary.serde.internal.format.TopicWarnings;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.annotation.JsonDeserialize;

class FieldNameTests {

    @Test
    void namesMatchInAnyCaseAndWithAnySeparatorsInEveryKindOfType() {
        try (Reading topic = new Reading()) {
            assertThat(List.of(
                            "{'customer_id':'c1','unit_price':5}",
                            "{'CUSTOMER-ID':'c1','x':[{}],'unitPrice':5}",
                            "{'customerId':'c1','UnitPrice':5}"))
                    .allSatisfy(text -> {
                        assertThat(topic.value(Line.class, text)).isEqualTo(new Line("c1", 5));
                        assertThat(topic.key(Line.class, text)).isEqualTo(new Line("c1", 5));
                        assertThat(topic.value(Bean.class, text))
                                .extracting("customerId", "unitPrice")
                                .containsExactly("c1", 5);
                        assertThat(topic.value(Unwrapped.class, text).line)
                                .extracting("customerId", "unitPrice")
                                .containsExactly("c1", 5);
                    });
            assertThat(
                            topic.value(
                                    Nested.class,
                                    "{'first_line':{'unit_price':1},'by_name':{'unit_price':{'unit_price':2}},'last_word':'w'}"))
                    .isEqualTo(new Nested(new Line(null, 1), Map.of("unit_price", new Line(null, 2)), "w"));
            assertThat(List.of("{'type':'box','side_length':2}", "{'side_length':2,'type':'box'}"))
                    .allSatisfy(
                            text -> assertThat(topic.value(Shape.class, text)).isEqualTo(new Box(2)));
        }
    }

    @Test
    void anExactNameWinsWhereverItStandsAndTwoInexactOnesAreRefused() {
        record Price(BigDecimal p) {}
        record Twins(String userId, String userID) {}
        try (Reading topic = new Reading()) {
            assertThat(List.of(
                            "{'p':'100.5','P':'101.7'}",
                            "{'P':'101.7','p':'100.5'}",
                            "{'P':{'not':['a number']},'_p':1,'p':100.5}"))
                    .allSatisfy(text ->
                            assertThat(topic.value(Price.class, text).p()).isEqualTo("100.5"));
            assertThat(topic.refusal(Line.class, "{'unit_price':1,'UNITPRICE':2}"))
                    .contains("'unit_price' and 'UNITPRICE' could both be 'unitPrice'");
            assertThat(topic.refusal(Twins.class, "{'user_id':'u'}")).contains("could be any of [userId, userID]");
        }
    }

    @Test
    void annotationsAndJacksonSettingsBeatTheDefaults() {
        @JsonIgnoreProperties("unit_price")
        record Ignoring(int unitPrice, @JsonAlias("qty") int quantity) {}
        @JsonFormat(without = JsonFormat.Feature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
        record Exact(int unitPrice) {}
        try (Reading topic = new Reading()) {
            assertThat(topic.value(Ignoring.class, "{'unit_price':5,'QUANTITY':1,'qty':2}"))
                    .isEqualTo(new Ignoring(0, 2));
            assertThat(topic.value(Exact.class, "{'unit_price':5}").unitPrice()).isZero();
        }
        try (Reading topic = new Reading(
                "spring.jackson.deserialization.fail-on-unknown-properties=true",
                "spring.jackson.deserialization.accept-float-as-int=true")) {
            assertThat(topic.refusal(Line.class, "{'unit_price':5,'extra':1}")).contains("extra");
            assertThat(topic.value(Line.class, "{'unit_price':5.5}").unitPrice())
                    .isEqualTo(5);
        }
        try (Reading topic = new Reading(
                "spring.jackson.mapper.accept-case-insensitive-properties=false",
                "spring.jackson.mapper.accept-case-insensitive-enums=false")) {
            assertThat(topic.value(Line.class, "{'unit_price':5}").unitPrice()).isZero();
            assertThat(topic.refusal(DayOfWeek.class, "'monday'")).contains("monday");
        }
    }

    @Test
    void aStrictTopicRefusesUnknownAndMissingFields() {
        record Note(String text, @Nullable String author, Optional<String> tag) {}
        try (Reading topic = new Reading("strict=true")) {
            assertThat(topic.value(Note.class, "{'TEXT':'t'}")).isEqualTo(new Note("t", null, Optional.empty()));
            assertThat(topic.refusal(Note.class, "{'text':'t','extra':1}")).contains("extra");
            assertThat(topic.refusal(Note.class, "{'author':'a'}")).contains("no field 'text'");
            assertThat(topic.refusal(Bean.class, "{'unit_price':1}")).contains("no field 'customerId'");
            assertThat(topic.refusal(Line.class, "{'customerId':'c','unitPrice':null}"))
                    .contains("unitPrice");
        }
    }

    @Test
    void anEnvelopeIsRefusedUnlessTheTypeIsOneAndAProjectionIsWarnedOf() {
        record Sourced(String name, Map<String, Object> source) {}
        record Change(String op, Line after) {}
        String envelope = "{'before':null,'after':{'unit_price':5},'source':{'db':'d'},'op':'c'}";
        try (Reading topic = new Reading()) {
            assertThat(List.of(envelope, "{'schema':{'type':'struct'},'payload':{}}"))
                    .allSatisfy(text -> assertThat(List.of(Line.class, Bean.class, Sourced.class))
                            .allSatisfy(type -> assertThat(topic.refusal(type, text))
                                    .contains("tributary.topics[t].format=debezium")));
            assertThat(topic.value(Change.class, envelope)).isEqualTo(new Change("c", new Line(null, 5)));
            assertThat(topic.value(Line.class, "{'unitPrice':5,'op':'x','after':1}")
                            .unitPrice())
                    .isEqualTo(5);
            assertThat(topic.warnings(TopicWarnings.Reason.NO_SHARED_FIELD)).isZero();

            assertThat(topic.value(Line.class, "{'other':1}")).isEqualTo(new Line(null, 0));
            assertThat(topic.warnings(TopicWarnings.Reason.NO_SHARED_FIELD)).isOne();
        }
    }

    @Test
    void theOrderOfNamesDoesNotMatterInAnInnerObjectEither() {
        record Outer(Line firstLine, String lastWord) {}
        List<String> fields = new ArrayList<>(
                List.of("'unit_price':'no number'", "'unitPrice':2", "'customer_id':'c'", "'other':{'unit_price':3}"));
        Random random = new Random(1);
        try (Reading topic = new Reading()) {
            for (int round = 0; round < 100; round++) {
                Collections.shuffle(fields, random);
                assertThat(topic.value(
                                Outer.class, "{'first_line':{" + String.join(",", fields) + "},'last_word':'w'}"))
                        .isEqualTo(new Outer(new Line("c", 2), "w"));
            }
        }
    }

    @Test
    void aDeserializerThatForgivesFailuresStillGetsTheExactName() {
        record Outer(
                @JsonDeserialize(using = Forgiving.class) Line line) {}
        try (Reading topic = new Reading()) {
            assertThat(topic.value(Outer.class, "{'line':{'unit_price':1,'unitPrice':2}}")
                            .line())
                    .isEqualTo(new Line(null, 2));
        }
    }

    @Test
    void deepNestingIsReadUnlessBufferingItWouldMultiplyALargeRecord() {
        record Node(Node nextNode, List<Integer> allValues) {}
        try (Reading topic = new Reading()) {
            String open = "{'next_node':".repeat(100);
            assertThat(topic.value(Node.class, open + "null" + "}".repeat(100)).nextNode())
                    .isNotNull();
            String large = open + "{'allValues':[" + "1,".repeat(200_000) + "1]";
            assertThat(topic.value(Node.class, large + "}".repeat(101))).isNotNull();
            assertThat(topic.refusal(Node.class, large + ",'all_values':[]" + "}".repeat(101)))
                    .contains("too large and deeply nested");
        }
    }

    record Line(String customerId, int unitPrice) {}

    static class Forgiving extends ValueDeserializer<Line> {
        @Override
        public Line deserialize(JsonParser parser, DeserializationContext context) {
            try {
                return context.readValue(parser, Line.class);
            } catch (RuntimeException ex) {
                return null;
            }
        }
    }

    record Nested(Line firstLine, Map<String, Line> byName, String lastWord) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
    @JsonSubTypes(@JsonSubTypes.Type(value = Box.class, name = "box"))
    interface Shape {}

    record Box(int sideLength) implements Shape {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    static class Bean {
        public String customerId;
        public int unitPrice;
    }

    static class Unwrapped {
        @JsonUnwrapped
        public Bean line;
    }

    @Test
    void theNamesOfOneRecordHaveNoEffectOnTheNext() {
        record Pair(String id, String idText) {}
        Map<String, Pair> records = Map.of(
                "{'id':'a','idText':'b'}", new Pair("a", "b"),
                "{'idText':'b','id':'a'}", new Pair("a", "b"),
                "{ 'id' : 'a' ,\r\n'id_text' : 'b' }", new Pair("a", "b"),
                "{'i':1,'idT':{'id':'x'},'id':'a'}", new Pair("a", null),
                "{'\\u0069d':'a','größe\\'':[]}", new Pair("a", null),
                "{'\\ud83d\\ude00':1,'id':'a'}", new Pair("a", null),
                "{}", new Pair(null, null));
        try (Reading topic = new Reading()) {
            records.keySet()
                    .forEach(before -> records.forEach((record, pair) -> {
                        topic.refusal(Pair.class, "{'\\ud83d':1,'id':");
                        topic.value(Pair.class, before);
                        assertThat(topic.value(Pair.class, record))
                                .as(before + " then " + record)
                                .isEqualTo(pair);
                    }));
        }
    }
}
