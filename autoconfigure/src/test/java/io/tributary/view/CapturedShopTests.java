package io.tributary.view;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tributary.testing.App;
import io.tributary.testing.Driver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.kafka.support.KafkaHeaders;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class CapturedShopTests {

    /** Topics have no order among them, so their records are mixed at random. */
    @ParameterizedTest
    @ValueSource(strings = {"mysql-plain", "mysql-schemas"})
    void theDocumentsAreThoseOfTheDatabasesRows(String capture) throws IOException {
        Map<String, Iterator<String>> records = new HashMap<>();
        List<String> turns = new ArrayList<>();
        for (String table : Documents.TABLES) {
            List<String> lines = Files.readAllLines(shop().resolve(capture + "/my.shop." + table + ".tsv"));
            records.put(table, lines.iterator());
            turns.addAll(Collections.nCopies(lines.size(), table));
        }
        Collections.shuffle(turns, new Random(capture.length()));
        try (Driver driver = Documents.in(App.offline(Documents.class), new Documents.Search())
                .drive()) {
            for (String table : turns) {
                String[] record = records.get(table).next().split("\t", 2);
                driver.send("shop." + table, record[0], record[1].isEmpty() ? null : record[1])
                        .run(Duration.ofMillis(150));
            }
            driver.run(Duration.ofSeconds(1));
            assertThat(driver.deadLetters())
                    .extracting(letter -> letter.header(KafkaHeaders.DLT_EXCEPTION_MESSAGE))
                    .isEmpty();
            eventually(() -> {
                driver.run(Duration.ofSeconds(1));
                assertThat(driver.app().bean(Documents.Search.class).rows)
                        .hasSizeGreaterThan(2)
                        .isEqualTo(expected());
            });
        }
    }

    private static Map<Integer, Documents.Document> expected() {
        Map<String, String> customers = names("customers", "full_name");
        Map<String, String> products = names("products", "name");
        return rows("orders")
                .filter(order -> customers.containsKey(order.get("customer_id").asString()))
                .collect(Collectors.toMap(
                        order -> order.get("id").asInt(),
                        order -> new Documents.Document(
                                order.get("status").asString(),
                                customers.get(order.get("customer_id").asString()),
                                rows("order_lines")
                                        .filter(line -> line.get("order_id").equals(order.get("id")))
                                        .sorted(Comparator.comparingInt(
                                                line -> line.get("line_no").asInt()))
                                        .map(line -> line.get("quantity") + " "
                                                + products.getOrDefault(
                                                        line.get("product_id").asString(), "?"))
                                        .collect(Collectors.joining(", ")))));
    }

    private static Map<String, String> names(String table, String column) {
        return rows(table)
                .collect(Collectors.toMap(
                        row -> row.get("id").asString(), row -> row.get(column).asString()));
    }

    private static Stream<JsonNode> rows(String table) {
        return JsonMapper.shared()
                .readTree(shop().resolve("mysql-expected/expected-" + table + ".json"))
                .valueStream();
    }

    private static Path shop() {
        String folder = System.getProperty("cdc.dir", "");
        assumeTrue(!folder.isBlank(), "Skipped: set -Dcdc.dir to the folder with the captures");
        return Path.of(folder, "shop");
    }
}
