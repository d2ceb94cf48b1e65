package io.tributary.table;

import static io.tributary.testing.Json.json;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.env.Environment;

/** A few keys, and the many ways in which a producer might write each. */
final class Spellings {

    private static final List<String> REGIONS = List.of("eu", "é\"", "1", "");

    private final Random random;

    Spellings(long seed) {
        random = new Random(seed);
    }

    static List<Key> keys() {
        return REGIONS.stream()
                .flatMap(region -> Stream.of("1", "10", "1.5", "-1").map(rate -> new Key(region, new BigDecimal(rate))))
                .toList();
    }

    static List<String> texts() {
        return List.of("c-1", "1", "11", "id", "é", "a b", "1e5");
    }

    <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    String of(Key key) {
        List<String> fields = new ArrayList<>(List.of(
                any(List.of("'regionCode':", "'region_code': ", "'REGIONCODE':"))
                        + any(List.of("'" + key.regionCode().replace("\"", "\\\"") + "'", escaped(key.regionCode()))),
                "'rate':"
                        + any(List.of(
                                key.rate().toString(),
                                key.rate().setScale(2, RoundingMode.UNNECESSARY).toString(),
                                key.rate().stripTrailingZeros().toString()))));
        if (random.nextInt(4) == 0) {
            Collections.reverse(fields);
        }
        return json(any(List.of("", "", "\uFEFF")) + "{" + String.join(any(List.of(",", ",", ", ")), fields) + "}"
                + any(List.of("", "", "\r\n")));
    }

    /** As Kafka Connect's converters write a key of one column. */
    String of(String key) {
        return json(any(List.of(
                key,
                "'" + key + "'",
                "{'id':'" + key + "'}",
                "{'id':" + escaped(key) + "}",
                "{'schema':{'type':'struct'},'payload':{'id':'" + key + "'}}")));
    }

    private static String escaped(String text) {
        return text.chars().mapToObj("\\u%04x"::formatted).collect(Collectors.joining("", "'", "'"));
    }

    record Key(String regionCode, BigDecimal rate) {}

    static class Views {

        final GlobalTable<Key, String> byRecord;
        final GlobalTable<String, String> byText;

        Views(GlobalTables tables, Environment environment) {
            byRecord = tables.table(environment.getProperty("app") + "-records", Key.class, String.class);
            byText = tables.table(environment.getProperty("app") + "-texts", String.class, String.class);
        }

        /** The rows that lookups find now, by key. */
        Map<Object, String> rows() {
            Map<Object, String> rows = new HashMap<>();
            keys().forEach(key -> byRecord.find(
                            new Key(key.regionCode(), key.rate().setScale(3, RoundingMode.UNNECESSARY)))
                    .ifPresent(row -> rows.put(key, row)));
            texts().forEach(key -> byText.find(key).ifPresent(row -> rows.put(key, row)));
            return rows;
        }
    }

    /** Makes a random write or delete, and notes it in the model. */
    void write(Map<Object, String> model, int number, Writer writer) {
        String row = random.nextInt(3) == 0 ? null : String.valueOf(number);
        Object key = random.nextBoolean() ? any(keys()) : any(texts());
        writer.write(
                key instanceof Key ? "records" : "texts",
                key instanceof Key record ? of(record) : of((String) key),
                row);
        model.compute(key, (unused, before) -> row);
    }

    interface Writer {
        void write(String topic, String key, String value);
    }
}
