package io.tributary.join;

import static io.tributary.join.Lookups.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.deadletter.DeadLetterHeaders;
import io.tributary.join.Lookups.Ask;
import io.tributary.join.Lookups.Row;
import io.tributary.serde.internal.Codecs;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.table.TableIndex;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LookupTests {
    @Test
    void anIndexFollowsUpdatesDeletesAndRowsThatTurnUnreadable() {
        try (Driver driver = one("mapped-key=name", "row-key-mapper=lowerCase").drive()) {
            for (String row : Arrays.asList(
                    json(Row.named("1", "ADA")),
                    json(Row.named("1", "Eve")),
                    json(Row.named("1", "Ada")),
                    "broken",
                    json(Row.named("1", "Ada")),
                    json(Row.named("1", null)),
                    json(Row.named("1", "Ada")),
                    null)) {
                driver.send("app-rows", "r", row).send("app-in", "k", json(new Ask("ada", null, null)));
            }

            assertThat(driver.pairs("app-out")).hasSize(4).containsOnly("k=ada>1");
            assertThat(driver.deadLetters())
                    .extracting(Message::reason)
                    .hasSize(4)
                    .containsOnly("miss");
            assertThat(driver.app()
                            .bean(Codecs.class)
                            .warnings("app-rows")
                            .counts()
                            .byName())
                    .containsEntry("unindexed-row", 2L);
        }
    }

    @Test
    void twoMatchesForOneRowAndAListPastItsLimitAreDeadLetters() {
        for (App app : List.of(
                one("mapped-key=name", "row-key=name"),
                Lookups.app(App.offline(Lookups.All.class), "mapped-key=name", "row-key=name", "max-matches=1"))) {
            try (Driver driver = app.drive()) {
                driver.send("app-rows", "1", json(Row.named("1", "a")))
                        .send("app-rows", "2", json(Row.named("2", "a")))
                        .send("app-in", "k", json(new Ask("a", null, null)));

                assertThat(driver.deadLetters())
                        .extracting(Message::reason, letter -> letter.header(DeadLetterHeaders.MAPPED_KEY))
                        .containsExactly(tuple("ambiguous-row", "a"));
            }
        }
    }

    @Test
    void aLateRowWakesOnlyTheRecordsThatItMatches() {
        try (Driver driver = one(
                        "mapped-key=name",
                        "row-key=name",
                        "match=longest-prefix",
                        "at=at",
                        "valid-from=from",
                        "wait-for=1h")
                .drive()) {
            driver.send("app-in", "early", json(new Ask("3120", 1.0, null)))
                    .send("app-in", "late", json(new Ask("3120", 9.0, null)))
                    .send("app-in", "other", json(new Ask("49", 9.0, null)))
                    .run(Duration.ofMillis(100));
            driver.send("app-rows", "1", json(new Row("1", "31", null, BigDecimal.valueOf(5), null, null)))
                    .run(Duration.ofMillis(100));
            assertThat(driver.pairs("app-out")).containsExactly("late=3120>1");

            driver.send("app-rows", "2", json(new Row("2", "", null, BigDecimal.ZERO, null, null)))
                    .run(Duration.ofMillis(100));
            assertThat(driver.pairs("app-out")).containsExactlyInAnyOrder("early=3120>2", "other=49>2");
        }
    }

    @Test
    void withNoKeyTheMappedKeyIsTheMomentAndAPrefixCanBeTheTablesOwnKey() {
        try (Driver driver = App.offline(Lookups.ByMoment.class).drive()) {
            driver.send("app-rows", "1", json(new Row("1", null, null, null, null, Driver.START)))
                    .send("app-rows", "2", json(new Row("2", null, null, null, null, Driver.START.plusNanos(1))))
                    .send("app-in", "k", "{}");
            assertThat(driver.pairs("app-out")).containsExactly("k=" + Driver.START + ">1");
        }
        try (Driver driver = Lookups.app(App.offline(Lookups.All.class), "match=longest-prefix")
                .drive()) {
            driver.send("app-rows", "3", json(Row.named("short", null)))
                    .send("app-rows", "31", json(Row.named("long", null)))
                    .send("app-in", "3120", "{}");
            assertThat(driver.pairs("app-out")).containsExactly("3120=[long]");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   mapped-key=name row-key=nam | Use one of: from, id, name
   mapped-key=name row-key=from | its rows' keys are of type java.math.BigDecimal
   mapped-key=at row-key=from match=longest-prefix | Only text has prefixes
   at=at | has only a part of a range
   at=when valid-from=from | cannot be compared with its validFrom
   at=at valid-from=from valid-until=since | has validUntil "since"
   at=@timestamp valid-from=from | a long of milliseconds
   at=name valid-from=tags | which has no order
   """)
    void mistakesFailStartup(String settings, String message) {
        assertThat(Lookups.app(App.offline(Lookups.All.class), settings.split(" "))
                        .failure())
                .contains(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mapped-key=name row-key=name",
                "mapped-key=name row-key=tags",
                "mapped-key=name row-key=name match=longest-prefix",
                "at=at valid-from=from",
                "at=at valid-from=from valid-until=until",
                "mapped-key=name row-key=tags at=when valid-from=since",
                "mapped-key=name row-key=name match=longest-prefix at=at valid-from=from valid-until=until",
                "at=name valid-from=name"
            })
    void everyKindOfLookupEqualsAScan(String settings) {
        Random random = new Random(settings.hashCode());
        Map<String, Row> table = new TreeMap<>();
        try (Driver driver = Lookups.app(App.offline(Lookups.All.class), settings.split(" "))
                .with("tributary.topics.app-rows.table.cache-size=" + (4 + random.nextInt(20)))
                .drive()) {
            for (int step = 0; step < 600; step++) {
                String id = "r" + random.nextInt(40);
                Row row = random.nextInt(5) == 0
                        ? null
                        : new Row(
                                id,
                                text(random, 3),
                                Arrays.asList(text(random, 2), text(random, 2), null),
                                number(random),
                                random.nextBoolean() ? null : number(random),
                                instant(random));
                table.compute(id, (same, old) -> row);
                Ask ask = new Ask(
                        text(random, settings.contains("prefix") ? 6 : 3),
                        number(random).doubleValue(),
                        instant(random));
                driver.send("app-rows", id, json(row)).send("app-in", "k", json(ask));

                assertThat(driver.read("app-out").get(0).value())
                        .as("%s", ask)
                        .isEqualTo(scan(settings, table.values(), ask).stream()
                                .map(Row::id)
                                .toList()
                                .toString());
            }
        }
    }

    @Test
    void aKeyWithTooManyVersionsToCacheIsStillRightAndAReaderNeverMissesARowThatMoves() throws Exception {
        try (Driver driver = one("mapped-key=name", "row-key=name").drive()) {
            GlobalTable<String, Row> rows =
                    driver.app().bean(GlobalTables.class).table("app-rows", String.class, Row.class);
            IntStream.range(0, 5_000)
                    .forEach(from -> driver.send(
                            "app-rows",
                            "r" + from,
                            json(new Row(
                                    "r" + from,
                                    null,
                                    null,
                                    BigDecimal.valueOf(10L * from),
                                    BigDecimal.valueOf(10L * from + 5),
                                    null))));
            TableIndex<Void, Row> ranges = rows.ranges("from", "until");
            assertThat(Stream.of(-1, 0, 4, 5, 12_344, 49_995)
                            .map(at -> ranges.findAt(null, at).stream()
                                    .map(Row::id)
                                    .toList()))
                    .containsExactly(List.of(), List.of("r0"), List.of("r0"), List.of(), List.of("r1234"), List.of());

            TableIndex<String, Row> names = rows.index("name", String.class);
            driver.send("app-rows", "moving", json(Row.named("moving", "1")));
            AtomicBoolean done = new AtomicBoolean();
            CompletableFuture<Long> misses =
                    CompletableFuture.supplyAsync(() -> Stream.generate(() -> names.findByLongestPrefix("123"))
                            .takeWhile(found -> !done.get())
                            .filter(found -> found.size() != 1)
                            .count());
            IntStream.range(0, 5_000)
                    .forEach(move -> driver.send(
                            "app-rows", "moving", json(Row.named("moving", "123".substring(0, 1 + move % 3)))));
            done.set(true);
            assertThat(misses.get()).isZero();
        }
    }

    private static List<Row> scan(String settings, Collection<Row> rows, Ask ask) {
        for (int length = ask.name().length();
                length >= (settings.contains("prefix") ? 0 : ask.name().length());
                length--) {
            String key = ask.name().substring(0, length);
            List<Row> keyed = rows.stream()
                    .filter(row -> settings.contains("row-key=tags")
                            ? row.tags().contains(key)
                            : !settings.contains("row-key") || row.name().equals(key))
                    .toList();
            List<Row> found = settings.contains("at=at")
                    ? latest(keyed, Row::from, BigDecimal.valueOf(ask.at()))
                    : settings.contains("at=when")
                            ? latest(keyed, Row::since, ask.when())
                            : settings.contains("at=name") ? latest(keyed, Row::name, ask.name()) : keyed;
            found = found.stream()
                    .filter(row -> !settings.contains("until")
                            || row.until() == null
                            || BigDecimal.valueOf(ask.at()).compareTo(row.until()) < 0)
                    .toList();
            if (!found.isEmpty()) {
                return found;
            }
        }
        return List.of();
    }

    private static <T extends Comparable<T>> List<Row> latest(List<Row> rows, Function<Row, T> from, T at) {
        T greatest = rows.stream()
                .map(from)
                .filter(start -> start.compareTo(at) <= 0)
                .max(Comparator.naturalOrder())
                .orElse(null);
        return rows.stream()
                .filter(row -> greatest != null && from.apply(row).compareTo(greatest) == 0)
                .toList();
    }

    private static String text(Random random, int longest) {
        return random.ints(random.nextInt(longest), 0, 4)
                .mapToObj(List.of("a", "é", "\uFFFD", "😀")::get)
                .collect(Collectors.joining());
    }

    private static BigDecimal number(Random random) {
        return BigDecimal.valueOf(random.nextInt(41) - 20, random.nextInt(4) - 1);
    }

    private static Instant instant(Random random) {
        return Instant.ofEpochSecond(random.nextInt(7) - 3, random.nextInt(3));
    }

    private static App one(String... settings) {
        return Lookups.app(App.offline(Lookups.One.class), settings);
    }
}
