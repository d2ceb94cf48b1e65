package io.tributary.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.function.StreamFunction;
import io.tributary.internal.Text;
import io.tributary.join.GlobalJoin;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Message;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.util.Assert;

/** A random chain on rows that ends in two routes, a total and a sink, and what those must hold for the source's current rows. */
final class RowsModel {

    private static final List<String> STEPS = List.of("filter", "split", "splitAndRekey", "rekey", "join", "flaky");

    final Saved saved = new Saved();
    private final Random random;
    private final boolean holds;
    private final List<String> chain = new ArrayList<>(STEPS);
    private final Map<String, Row> source = new TreeMap<>();

    RowsModel(long seed) {
        random = new Random(seed * 7_919);
        holds = seed % 2 == 0;
        Collections.shuffle(chain, random);
        chain.removeIf(step -> !step.equals("flaky") && random.nextInt(3) == 0);
    }

    App configure(App app) {
        app.withBean(saved).with("tributary.topics.${app}-rows.kind=rows", "tributary.errors.replay=true");
        String previous = null;
        for (String step : chain) {
            app.with(setting(step, previous == null ? "from=${app}-rows" : "after=" + previous));
            previous = step;
        }
        STEPS.stream().filter(step -> !chain.contains(step)).forEach(step -> app.with(setting(step, "enabled=false")));
        if (holds) {
            app.with("tributary.errors.max-outage=1h", setting("flaky", "concurrency=2"));
        }
        return app.with(
                setting("routed", "after=" + previous),
                setting("save", "after=" + previous),
                "tributary.aggregates.total.after=" + previous);
    }

    static Stream<String> knownTags() {
        return Stream.of("t0", "t1", "t2", "t3");
    }

    /** Updates or deletes one of a few rows. */
    void change(BiConsumer<String, String> send) {
        String key = "r" + random.nextInt(12);
        Row row = random.nextInt(4) == 0 ? null : Row.of(random.nextInt(1_000));
        source.compute(key, (same, before) -> row);
        // Held elements share a source that is large.
        send.accept(key, row == null ? null : row.json() + " ".repeat(random.nextInt(2) * 600));
    }

    /** The reader gives each record that a topic has had, in the order of each key. */
    void check(Function<String, List<Message>> reader) {
        List<Map.Entry<String, Row>> rows = List.copyOf(source.entrySet());
        for (String step : chain) {
            rows = rows.stream()
                    .flatMap(row -> apply(step, row.getKey(), row.getValue()))
                    .toList();
        }
        requireOneClaimantEach("sink", saved.rows, rows.stream());
        for (String route : List.of("even", "odd")) {
            requireOneClaimantEach(
                    route,
                    latest(reader.apply(route)),
                    rows.stream().filter(row -> row.getValue().route().equals(route)));
        }
        assertThat(latest(reader.apply("totals")))
                .as("totals of %s", chain)
                .isEqualTo(rows.stream()
                        .map(Map.Entry::getValue)
                        .collect(Collectors.groupingBy(
                                Row::tag,
                                Collectors.collectingAndThen(Collectors.summingInt(Row::n), String::valueOf))));
    }

    private void requireOneClaimantEach(String what, Map<String, String> found, Stream<Map.Entry<String, Row>> rows) {
        Map<String, List<String>> claims = rows.collect(Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(row -> row.getValue().json(), Collectors.toList())));
        assertThat(found.keySet()).as("keys in %s of %s", what, chain).isEqualTo(claims.keySet());
        found.forEach((key, value) ->
                assertThat(value).as("%s in %s of %s", key, what, chain).isIn(claims.get(key)));
    }

    private static Stream<Map.Entry<String, Row>> apply(String step, String key, Row row) {
        return switch (step) {
            case "filter" -> Stream.of(Map.entry(key, row)).filter(same -> row.n() % 6 != 0);
            case "split" -> row.parts().stream().map(part -> Map.entry(key, part));
            case "splitAndRekey" -> row.parts().stream().map(part -> Map.entry(part.tag(), part));
            case "rekey" -> Stream.of(Map.entry(row.tag(), row));
            case "join" -> knownTags().filter(row.tag()::equals).map(tag -> Map.entry(key, Row.of(row.n() + 1)));
            default -> Stream.of(Map.entry(key, row));
        };
    }

    private static Map<String, String> latest(List<Message> records) {
        Map<String, String> latest = new HashMap<>();
        records.forEach(record -> latest.compute(record.key(), (key, before) -> record.value()));
        return latest;
    }

    private static String setting(String step, String setting) {
        return "tributary." + (step.equals("join") ? "joins." : "functions.") + Text.dashed(step) + "." + setting;
    }

    record Row(int n, String tag, String route) {
        static Row of(int n) {
            return new Row(n, "t" + n % 5, n % 2 == 0 ? "even" : "odd");
        }

        List<Row> parts() {
            return IntStream.range(0, n % 4)
                    .mapToObj(part -> of(n / 4 + part * (n % 3) * 5 + part / 2))
                    .toList();
        }

        String json() {
            return "{\"n\":" + n + ",\"tag\":\"" + tag + "\",\"route\":\"" + route + "\"}";
        }
    }

    static final class Saved {
        final Map<String, String> rows = new ConcurrentHashMap<>();
        volatile boolean broken;
    }

    static class Beans {
        @Bean
        @StreamFunction
        Predicate<Row> filter() {
            return row -> row.n() % 6 != 0;
        }

        @Bean
        @StreamFunction(flatten = true)
        Function<Row, List<Row>> split() {
            return Row::parts;
        }

        @Bean
        @StreamFunction(flatten = true, newKey = "tag")
        Function<Row, List<Row>> splitAndRekey() {
            return Row::parts;
        }

        @Bean
        @StreamFunction(newKey = "tag")
        Function<Row, Row> rekey() {
            return row -> row;
        }

        @Bean
        @GlobalJoin(table = "${app}-tags", mappedKey = "tag")
        ValueJoiner<Row, String, Row> join() {
            return (row, known) -> Row.of(row.n() + 1);
        }

        @Bean
        GlobalTable<String, String> tags(GlobalTables tables, @Value("${app}") String app) {
            return tables.table(app + "-tags", String.class, String.class);
        }

        @Bean
        @StreamFunction
        Function<Row, Row> flaky(Saved saved) {
            return row -> {
                Assert.state(!saved.broken || row.n() % 3 != 0, "broken");
                return row;
            };
        }

        @Bean
        @StreamFunction(
                routeBy = "route",
                routes = {"even=${app}-even", "odd=${app}-odd"})
        Function<Row, Row> routed() {
            return row -> row;
        }

        @Bean
        @TableAggregate(groupBy = "tag", to = "${app}-totals")
        TableAggregator<String, Row, BigDecimal> total() {
            return TableAggregators.sum(row -> BigDecimal.valueOf(row.n()));
        }

        @Bean
        @StreamFunction
        BiConsumer<String, @Nullable Row> save(Saved saved) {
            return (key, row) -> {
                Assert.state(!saved.broken || (row == null ? key.hashCode() : row.n()) % 4 != 1, "broken");
                saved.rows.compute(key, (same, before) -> row == null ? null : row.json());
            };
        }
    }
}
