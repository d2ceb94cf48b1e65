package io.tributary.shape;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.runtime.internal.StepStats;
import io.tributary.shape.Beans.Row;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What chains of {@link Beans} make of records, told with maps and lists alone. A step is its name and its settings. */
final class ChainModel {

    static final Map<String, String> LABELS = Map.of("a", "b", "b", "ab", "ab", "a", "all", "b");

    private ChainModel() {}

    static List<Map.Entry<String, Row>> apply(List<String> chain, List<Map.Entry<String, Row>> input) {
        List<Map.Entry<String, Row>> records = input;
        for (String step : chain) {
            records = apply(step, records);
        }
        return records;
    }

    private static List<Map.Entry<String, Row>> apply(String step, List<Map.Entry<String, Row>> records) {
        if (name(step).equals("sums")) {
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
    static String[] link(List<String> chain, Random random, String last) {
        String[] steps = new String[chain.size()];
        String input = " from=${app}-in";
        for (int index = 0; index < steps.length; index++) {
            String step = chain.get(index);
            boolean isLast = index == steps.length - 1;
            boolean byTopic = random.nextBoolean();
            steps[index] = step
                    + input
                    + (isLast ? " to=${app}-out" : byTopic ? " to=${app}-t" + index : "")
                    + (name(step).equals("labelled") ? " on-miss=drop wait-for=100ms" : "")
                    + (name(step).equals("sums")
                            ? ""
                            : (random.nextInt(3) == 0 ? " concurrency=3" : "") + (isLast ? last : ""));
            input = byTopic ? " from=${app}-t" + index : " after=" + name(step);
        }
        return steps;
    }

    static Driver labelled(Driver driver, List<String> chain) {
        if (chain.stream().anyMatch(step -> name(step).equals("labelled"))) {
            LABELS.forEach((key, label) -> driver.send("app-labels", key, Beans.row(label, 0)));
        }
        return driver;
    }

    /** Moves the clock until nothing is held, and checks that each step has ended every record that it took. */
    static void settle(Driver driver, List<String> chain) {
        Waits.patiently().pollInterval(Duration.ofMillis(1)).until(() -> {
            driver.advance(Duration.ofMillis(100));
            return chain.stream()
                    .allMatch(step -> driver.app().stats(name(step)).held().sum() == 0);
        });
        for (String step : chain) {
            StepStats stats = driver.app().stats(name(step));
            assertThat(stats.events().get(StepStats.Event.IN))
                    .as(step)
                    .isEqualTo(stats.events().get(StepStats.Event.OUT)
                            + Stream.of(stats.drops(), stats.deadLetters())
                                    .flatMap(counts -> counts.byName().values().stream())
                                    .mapToLong(count -> count)
                                    .sum());
        }
    }

    /** The rows that a topic's records leave. */
    static List<String> table(List<Message> records) {
        Map<String, String> table = Message.latest(records);
        table.values().removeIf(Objects::isNull);
        return table.entrySet().stream().map(Object::toString).toList();
    }

    static List<String> some(Random random, String... steps) {
        List<String> shuffled = new ArrayList<>(List.of(steps));
        Collections.shuffle(shuffled, random);
        return shuffled.subList(0, 2 + random.nextInt(steps.length - 1));
    }

    static Row anyRow(Random random) {
        return new Row(List.of("a", "b", "ab", "c").get(random.nextInt(4)), 20 * random.nextInt(10));
    }

    static List<String> pairs(List<Map.Entry<String, Row>> records) {
        return records.stream()
                .map(one -> one.getKey() + "="
                        + Beans.row(one.getValue().group(), one.getValue().amount()))
                .toList();
    }

    static String name(String step) {
        return step.split(" ", -1)[0];
    }
}
