package io.tributary.shape;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.shape.Beans.Row;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.testing.Waits;
import io.tributary.topology.internal.task.StepStats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random chains over random upserts and deletes, against a model that knows only maps and lists. */
class ChainModelTests {
    private static final Map<String, String> LABELS = Map.of("a", "b", "b", "ab", "ab", "a", "all", "b");

    static IntStream seeds() {
        return IntStream.range(0, 30);
    }

    /** Every step keeps its keys, so the end must be what the steps make of the final table. */
    @ParameterizedTest
    @MethodSource("seeds")
    void aChainOverATableEqualsARecomputation(int seed) {
        Random random = new Random(seed);
        List<String> chain = some(random, "copy", "large", "maybe", "labelled", "sums");
        Map<String, Row> model = new HashMap<>();
        try (Driver driver = drive(chain, random, " on-delete=pass")) {
            for (int count = 0; count < 60; count++) {
                String key = "k" + random.nextInt(8);
                Row row = random.nextInt(4) == 0 ? null : anyRow(random);
                model.compute(key, (same, old) -> row);
                driver.send("in", key, row == null ? null : Beans.row(row.group(), row.amount()));
            }
            List<Map.Entry<String, Row>> expected = List.copyOf(model.entrySet());
            for (String step : chain) {
                expected = apply(step, expected);
            }

            Map<String, String> table = Message.latest(settled(driver, chain));
            table.values().removeIf(Objects::isNull);
            assertThat(table.entrySet().stream().map(Object::toString))
                    .as("%s", chain)
                    .containsExactlyInAnyOrderElementsOf(pairs(expected));
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aChainOverAStreamGivesEachResultOnce(int seed) {
        Random random = new Random(seed);
        List<String> chain =
                some(random, "copy new-key=group", "large", "maybe new-key-mapper=keyAndGroup", "labelled", "split");
        List<Map.Entry<String, Row>> expected = new ArrayList<>();
        try (Driver driver = drive(chain, random, " route-by=group routes=a=out-a")) {
            for (int count = 0; count < 40; count++) {
                String key = "k" + random.nextInt(8);
                Row row = anyRow(random);
                expected.add(Map.entry(key, row));
                driver.send("in", key, Beans.row(row.group(), row.amount())).send("in", key, null);
            }
            for (String step : chain) {
                expected = apply(step, expected);
            }

            Map<Boolean, List<Map.Entry<String, Row>>> routed = expected.stream()
                    .collect(Collectors.partitioningBy(
                            one -> one.getValue().group().equals("a")));
            assertThat(settled(driver, chain))
                    .as("%s", chain)
                    .extracting(Message::pair)
                    .containsExactlyInAnyOrderElementsOf(pairs(routed.get(false)));
            assertThat(driver.pairs("out-a")).containsExactlyInAnyOrderElementsOf(pairs(routed.get(true)));
        }
    }

    private static List<Map.Entry<String, Row>> apply(String step, List<Map.Entry<String, Row>> records) {
        if (step.equals("sums")) {
            return records.stream()
                    .map(Map.Entry::getValue)
                    .collect(Collectors.toMap(
                            Row::group,
                            row -> new Row("all", row.amount()),
                            (one, other) -> new Row("all", one.amount() + other.amount())))
                    .entrySet()
                    .stream()
                    .toList();
        }
        return records.stream()
                .flatMap(record -> {
                    Row row = record.getValue();
                    String key = step.contains("mapper")
                            ? record.getKey() + "/" + row.group()
                            : step.contains("new-key") ? row.group() : record.getKey();
                    Stream<Row> results = switch (name(step)) {
                        case "large", "maybe" -> Stream.of(row).filter(one -> one.amount() > 50);
                        case "labelled" ->
                            Stream.ofNullable(LABELS.get(row.group())).map(label -> new Row(label, row.amount()));
                        case "split" ->
                            row.group().chars().mapToObj(letter -> new Row(Character.toString(letter), row.amount()));
                        default -> Stream.of(row);
                    };
                    return results.map(result -> Map.entry(key, result));
                })
                .toList();
    }

    /** Steps are linked by {@code after} or by a topic, and some hold their records. Only the last says what it wants. */
    private static Driver drive(List<String> chain, Random random, String last) {
        String[] steps = new String[chain.size()];
        String input = " from=in";
        for (int index = 0; index < steps.length; index++) {
            String step = chain.get(index);
            boolean isLast = index == steps.length - 1;
            boolean byTopic = random.nextBoolean();
            steps[index] = step
                    + input
                    + (isLast ? " to=out" : byTopic ? " to=t" + index : "")
                    + (step.equals("labelled") ? " on-miss=drop wait-for=100ms" : "")
                    + (step.equals("sums")
                            ? ""
                            : (random.nextInt(3) == 0 ? " concurrency=3" : "") + (isLast ? last : ""));
            input = byTopic ? " from=t" + index : " after=" + name(step);
        }
        Driver driver = Beans.offline(steps).drive();
        if (chain.contains("labelled")) {
            LABELS.forEach((key, label) -> driver.send("app-labels", key, Beans.row(label, 0)));
        }
        return driver;
    }

    private static List<Message> settled(Driver driver, List<String> chain) {
        Waits.patiently().pollInterval(Duration.ofMillis(1)).until(() -> {
            driver.advance(Duration.ofMillis(100));
            return chain.stream()
                    .allMatch(step -> driver.app().stats(name(step)).waiting().sum() == 0);
        });
        for (String step : chain) {
            StepStats stats = driver.app().stats(name(step));
            assertThat(stats.events().get(StepStats.Event.IN))
                    .as(step)
                    .isEqualTo(stats.events().get(StepStats.Event.OUT)
                            + stats.drops().byName().values().stream()
                                    .mapToLong(count -> count)
                                    .sum());
        }
        return driver.read("out");
    }

    private static List<String> some(Random random, String... steps) {
        List<String> shuffled = new ArrayList<>(List.of(steps));
        Collections.shuffle(shuffled, random);
        return shuffled.subList(0, 2 + random.nextInt(steps.length - 1));
    }

    private static Row anyRow(Random random) {
        return new Row(List.of("a", "b", "ab", "c").get(random.nextInt(4)), 20 * random.nextInt(10));
    }

    private static List<String> pairs(List<Map.Entry<String, Row>> records) {
        return records.stream()
                .map(one -> one.getKey() + "="
                        + Beans.row(one.getValue().group(), one.getValue().amount()))
                .toList();
    }

    private static String name(String step) {
        return step.split(" ", -1)[0];
    }
}
