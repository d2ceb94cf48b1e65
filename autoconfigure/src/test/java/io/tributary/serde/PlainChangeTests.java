package io.tributary.serde;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.tributary.internal.Text;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.annotation.JsonDeserialize;

/** A usual envelope is read in one pass, and any other through a tree. No type may be able to tell which. */
class PlainChangeTests {

    private static final String SCHEMA = """
            {'type':'struct','name':'shop.orders.Envelope','fields':[{'field':'after','type':'struct','fields':[
            {'field':'id','type':'int32'},{'field':'note','type':'string'},
            {'field':'placed_at','type':'int64','name':'io.debezium.time.Timestamp'},
            {'field':'unit_price','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}},
            {'field':'address','type':'struct','fields':[{'field':'since','type':'int32','name':'io.debezium.time.Date'}]}]}]}""";

    private static final String LEFT_OUT = "'__debezium_unavailable_value'";

    private static final Map<String, List<String>> COLUMNS = new TreeMap<>(Map.of(
            "id", List.of("1", "2", "3.0", "'4'", "null", "99999999999", "[5]"),
            "note", List.of("'a'", "'Café \\u00e9'", "1.50", "1e3", "7", "true", "null", LEFT_OUT, "'{\\'a\\':1.10}'"),
            "placed_at", List.of("0", "1767225600123", "null"),
            "placedAt", List.of("'2026-01-01T00:00:00Z'"),
            "unit_price", List.of("'AQI='", "12.50", "null"),
            "address",
                    List.of(
                            "{'since':9,'other':[1,{'id':7}]}",
                            "{'since':null}",
                            "{}",
                            "null",
                            "{'town':" + LEFT_OUT + "}"),
            "tags", List.of("['x','y']", "[]", "'x,y'", "[" + LEFT_OUT + "]"),
            "__deleted", List.of("'true'", "'false'"),
            "kind", List.of("'noted'")));

    @ParameterizedTest
    @ValueSource(
            classes = {
                Narrow.class,
                Wide.class,
                Open.class,
                Outer.class,
                Delegating.class,
                Custom.class,
                Kind.class,
                Made.class,
                Map.class
            })
    void bothWaysGiveTheSameRowOrTheSameRefusal(Class<?> type) {
        Random random = new Random(1);
        int rows = 0;
        try (Reading topic = new Reading("format=debezium")) {
            for (int round = 0; round < 400; round++) {
                String fields = "'before':" + row(random) + ",'after':" + row(random)
                        + ",'source':{'connector':'postgresql'},'op':'" + "ccuurdt".charAt(random.nextInt(7)) + "'}";
                String wrapper = random.nextBoolean() ? "{'schema':" + SCHEMA + ",'payload':%s}" : "%s";

                Object throughTree = outcome(topic, type, wrapper.formatted("{'unusual':1," + fields));

                assertThat(outcome(topic, type, wrapper.formatted("{" + fields)))
                        .as(wrapper.formatted("{" + fields))
                        .isEqualTo(throughTree);
                rows += type.isInstance(throughTree) ? 1 : 0;
            }
        }
        assertThat(rows).isBetween(30, 370);
    }

    @Test
    void theFirstRecordWithASchemaIsReadAsTheNextIs() {
        String record = "{'schema':" + SCHEMA + ",'payload':{'after':{'id':1,'unit_price':'not base64'},'op':'c'}}";
        try (Reading topic = new Reading("format=debezium")) {
            assertThat(List.of(topic.value(Narrow.class, record), topic.value(Narrow.class, record)))
                    .containsOnly(new Narrow(1));
            assertThat(topic.refusal(Wide.class, record)).contains("unit_price", "Decimal");
        }
    }

    @Test
    void aTypeIdBesideItsObjectIsConverted() {
        record Priced(
                @JsonTypeInfo(
                        use = JsonTypeInfo.Id.NAME,
                        include = JsonTypeInfo.As.EXTERNAL_PROPERTY,
                        property = "unit_price",
                        defaultImpl = Narrow.class)
                @JsonSubTypes(@JsonSubTypes.Type(value = Address.class, name = "2.58"))
                Object address) {}
        try (Reading topic = new Reading("format=debezium")) {
            assertThat(topic.value(
                            Priced.class,
                            "{'schema':" + SCHEMA
                                    + ",'payload':{'after':{'unit_price':'AQI=','address':{}},'op':'c'}}"))
                    .isEqualTo(new Priced(new Address(null)));
        }
    }

    @Test
    void anEnvelopeIsJudgedWhole() {
        try (Reading topic = new Reading("format=debezium")) {
            assertThat(topic.value(Narrow.class, "{'op':'c','after':{'id':1},'after':{'id':2}}"))
                    .isEqualTo(new Narrow(2));
            assertThat(topic.value(Narrow.class, "{'after':{'id':1},'op':'c','op':'d'}"))
                    .isNull();
            assertThat(topic.value(Narrow.class, "{'after':{'id':1},'op':'c','id':2}"))
                    .isEqualTo(new Narrow(2));
            assertThat(topic.refusal(Narrow.class, "{'after':{'id':1},'op':'c'} {}"))
                    .contains("Trailing token");
            assertThat(topic.refusal(Narrow.class, "{'after':{'id':1},'op':'c','source':{"))
                    .contains("end-of-input");
        }
    }

    private static String row(Random random) {
        List<String> columns = COLUMNS.entrySet().stream()
                .filter(column -> random.nextInt(3) > (column.getKey().equals("__deleted") ? 1 : 0))
                .map(column -> "'" + column.getKey() + "':"
                        + column.getValue().get(random.nextInt(column.getValue().size())))
                .collect(Collectors.toList());
        Collections.shuffle(columns, random);
        return "{" + String.join(",", columns) + "}";
    }

    private static Object outcome(Reading topic, Class<?> type, String record) {
        try {
            return topic.value(type, record);
        } catch (RuntimeException refused) {
            return Text.cause(refused);
        }
    }

    record Narrow(int id) {}

    record Wide(String note, BigDecimal unitPrice, String placedAt, Address address, List<String> tags) {}

    record Address(String since) {}

    record Open(int id, @JsonAnySetter Map<String, Object> others) {}

    static final class Inner {
        final Map<String, Object> others = new TreeMap<>();

        @JsonAnySetter
        void put(String name, Object value) {
            others.put(name, value);
        }
    }

    static final class Outer {
        public String note;

        @JsonUnwrapped
        public Inner inner;

        @Override
        public boolean equals(Object other) {
            return other instanceof Outer outer
                    && Objects.equals(note, outer.note)
                    && inner.others.equals(outer.inner.others);
        }

        @Override
        public int hashCode() {
            return Objects.hashCode(note);
        }
    }

    record Delegating(@JsonProperty String note) {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        static Delegating of(Map<String, Object> columns) {
            return new Delegating(columns.toString());
        }
    }

    @JsonDeserialize(using = Reader.class)
    record Custom(Wide row) {}

    static final class Reader extends ValueDeserializer<Custom> {
        @Override
        public Custom deserialize(JsonParser parser, DeserializationContext context) {
            return new Custom(parser.readValueAs(Wide.class));
        }
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes(@JsonSubTypes.Type(value = Noted.class, name = "noted"))
    interface Kind {}

    static class Made {
        @JsonCreator
        static Made of(@JsonProperty("note") String note) {
            return new Later();
        }
    }

    static final class Later extends Made {
        @JsonProperty("placed_at")
        public String placedAt;

        @Override
        public boolean equals(Object other) {
            return other instanceof Later later && Objects.equals(placedAt, later.placedAt);
        }

        @Override
        public int hashCode() {
            return Objects.hashCode(placedAt);
        }
    }

    record Noted(String note, String placedAt) implements Kind {}
}
