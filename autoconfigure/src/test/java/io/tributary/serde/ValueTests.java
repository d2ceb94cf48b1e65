package io.tributary.serde;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonFormat;
import io.tributary.serde.internal.format.TopicWarnings;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.ParameterizedTypeReference;
import tools.jackson.databind.JsonNode;

class ValueTests {

    private static final Instant AT = Instant.parse("2026-01-02T03:04:05Z");

    @ParameterizedTest
    @CsvSource({
        "seconds,1767323045",
        "MILLIS,1767323045000",
        "micros,1767323045000000",
        "nanos,1767323045000000000",
        "millis,1.767323045e12"
    })
    void aNumberIsATimeInTheTopicsUnit(String unit, String number) {
        try (Reading topic = new Reading("epoch-unit=" + unit)) {
            assertThat(topic.value(Event.class, "{'at':" + number + "}").at()).isEqualTo(AT);
            assertThat(topic.value(OffsetDateTime.class, number).toInstant()).isEqualTo(AT);
            assertThat(topic.value(LocalDateTime.class, number)).isEqualTo("2026-01-02T03:04:05");
            assertThat(topic.value(Date.class, number)).isEqualTo(AT);
            assertThat(topic.value(LocalDate.class, "7441")).isEqualTo("1990-05-17");
        }
    }

    @Test
    void aTimeBeyondTheYear9999IsRefusedUnlessJacksonIsToldTheUnit() {
        record Millis(
                @JsonFormat(without = JsonFormat.Feature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS)
                Instant at) {}
        try (Reading topic = new Reading()) {
            assertThat(List.of(
                            "1767323045000",
                            "'1767323045000'",
                            "1767323045123456789",
                            "1767323045000.5",
                            "-1767323045000"))
                    .allSatisfy(number -> assertThat(topic.refusal(Event.class, "{'at':" + number + "}"))
                            .contains(
                                    "Field 'at'",
                                    number.replace("'", ""),
                                    "Instant",
                                    "tributary.topics[t].epoch-unit"));
            assertThat(topic.refusal(Date.class, "1767323045000000")).contains("epoch-unit");
            assertThat(topic.refusal(LocalDate.class, "20260102")).contains("9999");
            assertThat(topic.value(Event.class, "{'at':1767323045}").at()).isEqualTo(AT);
            assertThat(topic.value(Millis.class, "{'at':1767323045000}").at()).isEqualTo(AT);
        }
        try (Reading topic =
                new Reading("spring.jackson.datatype.datetime.read-date-timestamps-as-nanoseconds=false")) {
            assertThat(topic.value(Event.class, "{'at':1767323045000}").at()).isEqualTo(AT);
        }
    }

    @Test
    void aDatabasesTextIsReadButNoZoneIsAssumed() {
        try (Reading topic = new Reading()) {
            assertThat(topic.value(LocalDateTime.class, "'2026-01-02 03:04:05'"))
                    .isEqualTo("2026-01-02T03:04:05");
            assertThat(List.of(
                            "2026-01-02 03:04:05+00",
                            "2026-01-02 05:04:05+02:00",
                            "2026-01-02 08:34:05 +0530",
                            "2026-01-02 03:04:05 UTC"))
                    .allSatisfy(text -> assertThat(topic.value(Instant.class, "'" + text + "'"))
                            .isEqualTo(AT));
            assertThat(topic.refusal(Event.class, "{'at':'2026-01-02 03:04:05'}"))
                    .contains("Field 'at'", "2026-01-02 03:04:05", "with an offset");
            assertThat(topic.refusal(LocalDateTime.class, "'2026-02-30 03:04:05'"))
                    .contains("2026-02-30");
        }
    }

    @Test
    void anEnumIsReadInAnyCaseAndWithAnySeparatorBetweenWords() {
        enum State {
            IN_PROGRESS,
            A
        }
        record Job(State state, Map<State, Integer> counts) {}
        try (Reading topic = new Reading()) {
            assertThat(List.of("in-progress", "inProgress", "In Progress", "IN_PROGRESS"))
                    .allSatisfy(text -> assertThat(
                                    topic.value(Job.class, "{'state':'" + text + "','counts':{'" + text + "':1}}"))
                            .isEqualTo(new Job(State.IN_PROGRESS, Map.of(State.IN_PROGRESS, 1))));
            assertThat(topic.refusal(Job.class, "{'state':'A-'}")).contains("Field 'state'", "A-", "IN_PROGRESS");
        }
    }

    @Test
    void anUntypedNumberLosesNoDigitAndStaysADoubleWhereThatHoldsIt() {
        String text = "{'big':12345678901234567.89,'in':[1E+400,0.1],'small':1.5}";
        try (Reading topic = new Reading()) {
            Map<?, ?> map = topic.value(Map.class, text);

            assertThat(topic.write(new ParameterizedTypeReference<Map<?, ?>>() {}, map))
                    .isEqualTo(text);
            assertThat(map.get("small")).isEqualTo(1.5);
            assertThat(topic.write(new ParameterizedTypeReference<JsonNode>() {}, topic.value(JsonNode.class, text)))
                    .isEqualTo(text);
        }
    }

    @Test
    void elementsAreWrittenWholeAndWithTheirTypeIds() {
        try (Reading topic = new Reading()) {
            assertThat(List.of(
                            topic.write(new ParameterizedTypeReference<List<Base>>() {}, List.of(new Sub())),
                            topic.write(new ParameterizedTypeReference<List<Marker>>() {}, List.of(new Sub())),
                            topic.write(new ParameterizedTypeReference<Base[]>() {}, new Base[] {new Sub()}),
                            topic.write(new ParameterizedTypeReference<Optional<Base>>() {}, Optional.of(new Sub())),
                            topic.write(
                                    new ParameterizedTypeReference<Map<String, List<Base>>>() {},
                                    Map.of("k", List.of(new Sub())))))
                    .allMatch(text -> text.contains("{'a':1,'b':2}"));
            assertThat(topic.write(
                            new ParameterizedTypeReference<List<FieldNameTests.Shape>>() {},
                            List.of(new FieldNameTests.Box(2))))
                    .isEqualTo("[{'type':'box','sideLength':2}]");
        }
    }

    @Test
    void anErrorNamesTheFieldWhatWasFoundAndWhatWasExpected() {
        record Cart(List<FieldNameTests.Line> lines) {}
        try (Reading topic = new Reading()) {
            assertThat(topic.refusal(Cart.class, "{'lines':[{},{'unit_price':'five'}]}"))
                    .contains("Field 'lines[1].unitPrice'", "five", "int");
            assertThat(topic.refusal(Cart.class, "{'lines':[{'unitPrice':3000000000}]}"))
                    .contains("Field 'lines[0].unitPrice'", "3000000000", "int");
            assertThat(topic.refusal(Event.class, "{'at':true}")).contains("Field 'at'", "Boolean", "Instant");
            assertThat(List.of("\0\0\0\0\7{'lines':[]}", "\0\0\0\0\7\2a"))
                    .allSatisfy(framed -> assertThat(topic.refusal(Cart.class, framed))
                            .contains("five-byte frame", "schema id 7", "value-serde"));
        }
    }

    @Test
    void underTheJsonFormatNumbersAndStringsAreText() {
        UUID id = new UUID(1, 2);
        try (Reading topic = new Reading("format=JSON")) {
            assertThat(topic.key(Integer.class, "1234")).isEqualTo(1234);
            assertThat(topic.value(Long.class, "\uFEFF'42'\r\n")).isEqualTo(42);
            assertThat(List.of("c-1", "'c-1'", "\uFEFFc-1\r\n", " 'c\\u002d1' "))
                    .allMatch(text -> topic.key(String.class, text).equals("c-1"));
            assertThat(topic.key(String.class, "007")).isEqualTo("007");
            assertThat(List.of(id.toString(), "'" + id + "'"))
                    .allMatch(text -> topic.key(UUID.class, text).equals(id));
            assertThat(topic.write(new ParameterizedTypeReference<Long>() {}, 42L))
                    .isEqualTo("42");
            assertThat(topic.write(new ParameterizedTypeReference<String>() {}, "c-1"))
                    .isEqualTo("'c-1'");
            assertThat(topic.refusal(Long.class, "forty")).contains("forty", "Long");
        }
    }

    @Test
    void withoutAFormatTextWhereANumberIsExpectedIsWarnedOf() {
        try (Reading topic = new Reading()) {
            assertThat(topic.key(Integer.class, "1234")).isEqualTo(825_373_492);
            assertThat(topic.warnings(TopicWarnings.Reason.LOOKS_LIKE_TEXT)).isOne();
            assertThat(topic.refusal(Long.class, "42")).contains("look like text", "tributary.topics[t].format");
        }
    }

    record Event(Instant at) {}

    interface Marker {}

    static class Base {
        public int a = 1;
    }

    static class Sub extends Base implements Marker {
        public int b = 2;
    }
}
