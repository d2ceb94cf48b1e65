package io.tributary.serde;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.tributary.command.Bank;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.StoredRows;
import io.tributary.testing.Message;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.ResolvableType;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.StringNode;

/** What connectors write for a column, read as the type that a user declares. */
class ColumnsTests {

    private static final Reading TOPIC = new Reading("format=debezium");

    @AfterAll
    static void close() {
        TOPIC.close();
    }

    @Test
    void aDecimalBeyondALongFillsABigInteger() {
        record Row(BigInteger id) {}
        assertThat(TOPIC.value(Row.class, "{'id':18446744073709551610.0}").id()).isEqualTo("18446744073709551610");
        assertThat(List.of("18446744073709551610.5", "1e999999999", "1e-999999999"))
                .allSatisfy(number -> assertThat(TOPIC.refusal(Row.class, "{'id':" + number + "}"))
                        .contains("not a whole number, or is too large"));
    }

    @Test
    void aBooleanColumnFillsABeansProperty() {
        try (Reading plain = new Reading("strict=false")) {
            for (Reading topic : List.of(TOPIC, plain)) {
                assertThat(topic.value(Flagged.class, "{'is_active':1}").isActive())
                        .isTrue();
                assertThat(topic.value(Flagged.class, "{'IS_ACTIVE':1,'ACTIVE':0}")
                                .isActive())
                        .isFalse();
                assertThat(topic.value(Flagged.class, "{'is_active':1,'active':0}")
                                .isActive())
                        .isFalse();
            }
        }
    }

    @Test
    void jsonTextIsReadAsWhatIsDeclared() {
        record Inner(int n, String text, Set<String> tags, JsonNode extra) {}
        record Row(
                Inner inner,
                Map<String, Integer> counts,
                List<Inner> none,
                JsonNode tree,
                JsonNode text,
                String raw,
                Sku sku) {}
        String inner = "{\\'n\\':1,\\'text\\':\\'[1]\\',\\'tags\\':[\\'a,b\\'],\\'extra\\':\\'12\\'}";
        Inner expected = new Inner(1, "[1]", Set.of("a,b"), StringNode.valueOf("12"));

        assertThat(
                        TOPIC.value(
                                Row.class,
                                "{'inner':'" + inner
                                        + "','counts':'{\\'a\\':2}','none':'null','tree':'[1]','text':'no json','raw':'[1]','sku':'{x}'}"))
                .isEqualTo(new Row(
                        expected,
                        Map.of("a", 2),
                        null,
                        JsonMapper.shared().readTree("[1]"),
                        StringNode.valueOf("no json"),
                        "[1]",
                        new Sku("{x}")));
        assertThat(List.of(
                        "'" + inner + "'",
                        "{'schema':{'type':'string','name':'io.debezium.data.Json'},'payload':'" + inner + "'}"))
                .allSatisfy(
                        outbox -> assertThat(TOPIC.value(Inner.class, outbox)).isEqualTo(expected));
        assertThat(TOPIC.refusal(Row.class, "{'inner':'{\\'n\\':'}")).contains("'inner'", "but expected Inner");
    }

    @Test
    void aSealedTypeIsReadFromAJsonColumn() {

        assertThat(TOPIC.value(Bank.Request.class, "'{\\'@type\\':\\'Deposit\\',\\'amount\\':3}'"))
                .isEqualTo(new Bank.Deposit(3));
        assertThat(TOPIC.value(Holder.class, "{'shape':'{\\'kind\\':\\'circle\\',\\'radius\\':3}'}")
                        .shape())
                .isEqualTo(new Circle(3));
    }

    @Test
    void digitsMeanTheSameWhateverCameBefore() {
        record Row(BigDecimal price) {}

        assertThat(TOPIC.refusal(Row.class, "{'price':'Akoi'}"))
                .contains("'price'", "base64", "decimal.handling.mode=string");
        assertThat(TOPIC.value(Row.class, "{'price':'1234'}").price()).isEqualTo("1234");
    }

    @Test
    void aDecimalIsAWholeNumberOnlyIfItHasNoFraction() {
        record Row(int count) {}

        assertThat(List.of("12", "'12'", "12.00", "'12.00'", "{'scale':0,'value':'DA=='}"))
                .allSatisfy(value -> assertThat(TOPIC.value(Row.class, "{'count':" + value + "}")
                                .count())
                        .isEqualTo(12));
        assertThat(List.of("12.5", "'12.50'", "3000000000", "{'$numberLong':'3000000000'}"))
                .allSatisfy(value -> assertThat(TOPIC.refusal(Row.class, "{'count':" + value + "}"))
                        .isNotEmpty());
    }

    @Test
    void intervalsAreExactOrRefused() {
        record Row(Duration took, Period term) {}

        assertThat(TOPIC.value(Row.class, "{'took':'P0Y0M3DT4H5M6.78S','term':'P1Y2M3DT0H0M0S'}"))
                .isEqualTo(new Row(Duration.parse("P3DT4H5M6.78S"), Period.of(1, 2, 3)));
        assertThat(TOPIC.value(Row.class, "{'took':'P0Y0M-1DT2H0M0S','term':'PT48H'}"))
                .isEqualTo(new Row(Duration.ofHours(-22), Period.ofDays(2)));
        assertThat(List.of("{'took':'P0Y1M0DT0H0M0S'}", "{'term':'P0Y1M0DT1H0M0S'}"))
                .allSatisfy(row -> assertThat(TOPIC.refusal(Row.class, row)).contains("interval.handling.mode"));
    }

    @Test
    void infinityIsTheEndOfEachKindOfTime() {
        record Row(Instant instant, LocalDate day, LocalDateTime local, OffsetDateTime offset, Timestamp stamp) {}

        assertThat(
                        TOPIC.value(
                                Row.class,
                                "{'instant':'-infinity','day':'infinity','local':9223372036825200000,'offset':'infinity','stamp':'infinity'}"))
                .isEqualTo(new Row(
                        Instant.MIN,
                        LocalDate.MAX,
                        LocalDateTime.MAX,
                        OffsetDateTime.MAX,
                        new Timestamp(9223372036825200000L)));
    }

    @Test
    void aTimestampKeepsItsMicrosecondsWhenItIsStoredAndWritten() {
        record Row(Timestamp at) {}
        Row row = TOPIC.value(Row.class, "{'at':'2026-01-02T03:04:05.123456Z'}");
        Codec stored = TOPIC.codecs().state().stored("test", "log", ResolvableType.forClass(Row.class));

        assertThat(row.at().getNanos()).isEqualTo(123_456_000);
        assertThat(stored.decode(stored.encode(row))).isEqualTo(row);
        assertThat(Message.text(TOPIC.codecs()
                        .values("out", ResolvableType.forClass(Row.class))
                        .encode(row)))
                .contains("05.123456Z");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='",
                "['__debezium_unavailable_value']",
                "['b68a35a7-17ad-35b3-af2a-ae46edb4545a']",
                "{'__debezium_unavailable_value':'__debezium_unavailable_value'}",
                "'{\\'__debezium_unavailable_value\\':\\'__debezium_unavailable_value\\'}'",
                "%d.0",
                "'%d.00'"
            })
    void eachSpellingOfThePlaceholderIsRefused(String spelling) {
        record Row(Object big) {}
        String value = !spelling.contains("%d")
                ? spelling
                : "__debezium_unavailable_value"
                        .chars()
                        .mapToObj(spelling::formatted)
                        .toList()
                        .toString();

        assertThat(TOPIC.refusal(Row.class, "{'big':" + value + "}")).contains("'big'", "REPLICA IDENTITY FULL");
        assertThat(TOPIC.refusal(Row.class, "{'op':'u','before':{'big':''},'after':{'big':{'inner':" + value + "}}}"))
                .contains("REPLICA IDENTITY FULL");
        assertThat(TOPIC.refusal(OwnWay.class, "{'big':" + value + "}")).contains("'big'", "REPLICA IDENTITY FULL");
    }

    @Test
    void keysFromMongoDbAndFromTheStringConverterAreTheirValues() {
        record Id(String id) {}
        record Compound(String shop, long number) {}

        assertThat(List.of(
                        "{'id':'\\'NL\\''}", "{'id':'{\\'$oid\\': \\'NL\\'}'}", "Struct{code=NL}", "Struct{id='NL'}"))
                .allSatisfy(key -> assertThat(TOPIC.key(String.class, key)).isEqualTo("NL"));
        assertThat(TOPIC.key(Id.class, "{'id':'{\\'$oid\\': \\'ab\\'}'}")).isEqualTo(new Id("ab"));
        assertThat(TOPIC.key(
                        Compound.class, "{'id':'{\\'shop\\': \\'a\\',\\'number\\': {\\'$numberLong\\': \\'2\\'}}'}"))
                .isEqualTo(new Compound("a", 2));
        assertThat(TOPIC.key(Integer.class, "Struct{id=1234}")).isEqualTo(1234);
        assertThatThrownBy(() -> TOPIC.key(Compound.class, "Struct{shop=a,number=2}"))
                .hasMessageContaining("StringConverter");
        try (Reading plain = new Reading("strict=false")) {
            assertThat(plain.codecs()
                            .tableKeys("t", ResolvableType.forClass(String.class))
                            .warnIfText(Message.bytes("Struct{code=NL}")))
                    .contains("StringConverter");
        }
    }

    @Test
    void aTypeThatSpellsOutExtendedJsonStillGetsIt() {
        record ObjectId(@JsonProperty("$oid") String hex) {}
        record Row(ObjectId id, JsonNode at) {}

        assertThat(TOPIC.value(
                        Row.class, "{'op':'c','after':'{\\'_id\\':{\\'$oid\\':\\'ab\\'},\\'at\\':{\\'$date\\':1}}'}"))
                .isEqualTo(new Row(new ObjectId("ab"), JsonMapper.shared().readTree("{\"$date\":1}")));
    }

    @Test
    void anotherToolsEnvelopeIsRefused() {
        record Row(Integer id, String type) {}
        record Envelope(String type, Row data) {}
        record Change(String database, String type) {}
        String maxwell =
                "{'database':'shop','table':'t','type':'delete','ts':1,'xid':2,'commit':true,'data':{'id':1,'type':'a'}}";

        try (Reading plain = new Reading("strict=false")) {
            assertThat(List.of(TOPIC, plain))
                    .allSatisfy(topic ->
                            assertThat(topic.refusal(Row.class, maxwell)).contains("envelope of Maxwell"));
            assertThat(plain.value(Change.class, maxwell).type()).isEqualTo("delete");
            assertThat(plain.value(Envelope.class, maxwell).data().id()).isOne();
        }
    }

    /** Anything else would subtract what was never added. */
    @Test
    void aRowThatTheSecondReleaseHasCountedIsReadAsItWasThen() {
        record Row(boolean active, JsonNode tree, List<String> big, Timestamp at) {}
        byte[] row = Message.bytes(
                "{\"is_active\":true,\"tree\":\"[]\",\"big\":[\"__debezium_unavailable_value\"],\"at\":\"1970-01-01T00:00:00.001001Z\"}");
        StoredRows rows = TOPIC.codecs().storedRows("t", ResolvableType.forClass(Row.class));
        byte[] then = new StoredFormat("note", 1)
                .writer()
                .text("debezium")
                .text("")
                .headers(HeaderSets.empty())
                .toBytes();

        assertThat(rows.read(row, then))
                .isEqualTo(new Row(
                        false, StringNode.valueOf("[]"), List.of("__debezium_unavailable_value"), new Timestamp(1)));
        assertThat(((Row) rows.read(Message.bytes("{\"is_active\":true}"), rows.note(HeaderSets.empty()))).active())
                .isTrue();
    }

    record OwnWay(@JsonDeserialize(using = AsText.class) String big) {}

    static class AsText extends ValueDeserializer<String> {
        @Override
        public String deserialize(JsonParser parser, DeserializationContext context) {
            return parser.getValueAsString();
        }
    }

    record Sku(String text) {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        Sku {}
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes(@JsonSubTypes.Type(value = Circle.class, name = "circle"))
    interface Shape {}

    record Circle(int radius) implements Shape {}

    record Holder(Shape shape) {}

    static class Flagged {
        private boolean isActive;

        public boolean isActive() {
            return isActive;
        }

        public void setActive(boolean active) {
            isActive = active;
        }
    }
}
