package io.tributary.faults;

import static java.util.Objects.requireNonNullElse;

import io.tributary.deadletter.DeadLetterHeaders;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** What the topics hold after a run, and what is wrong with it. It knows nothing else of the run. */
record Evidence(
        List<Message> orders,
        List<Message> enriched,
        List<Message> deadLetters,
        List<Message> totals,
        List<Message> events,
        List<Message> calls,
        List<Message> lines,
        List<Message> closings,
        PartsView.Topics view) {

    private static final String CLOSINGS = "workload.closed-letters";

    static Evidence read(Kafka kafka) {
        return new Evidence(
                kafka.read("orders"),
                kafka.read("enriched"),
                kafka.read("workload.dead-letters"),
                kafka.read("totals"),
                kafka.read("events"),
                kafka.read("calls"),
                Stream.of("lines-a", "lines-b")
                        .flatMap(topic -> kafka.read(topic).stream())
                        .toList(),
                kafka.topics().contains(CLOSINGS) ? kafka.read(CLOSINGS) : List.of(),
                PartsView.Topics.read(kafka));
    }

    Evidence with(
            List<Message> otherEnriched,
            List<Message> otherTotals,
            List<Message> otherEvents,
            List<Message> otherCalls) {
        return new Evidence(
                orders, otherEnriched, deadLetters, otherTotals, otherEvents, otherCalls, lines, closings, view);
    }

    List<String> breachesOfAtLeastOnce() {
        Map<Workload.Item, Long> ends = ends();
        return Stream.of(
                        some(orders.stream()
                                .filter(order -> !ends.containsKey(item(order)))
                                .map(order -> "lost " + order.value())),
                        some(results().filter(Evidence::hasForeignRow).map(result -> "foreign row in " + result)),
                        some(results().filter(Evidence::hasStaleRow).map(result -> "stale row in " + result)))
                .flatMap(List::stream)
                .toList();
    }

    Stream<Workload.Joined> results() {
        return enriched.stream().map(Evidence::joined);
    }

    List<String> breachesOfExactlyOnce() {
        Map<String, Long> effects =
                events.stream().collect(Collectors.groupingBy(Message::value, Collectors.counting()));
        Map<String, String> outcomes = Message.latest(calls);
        return Stream.of(
                        breachesOfAtLeastOnce(),
                        some(ends().entrySet().stream()
                                .filter(end -> end.getValue() > 1)
                                .map(end -> "twice " + end.getKey())),
                        disorder(),
                        wrongTotals(),
                        wrongLines(),
                        wrongReplays(),
                        some(view.breaches()),
                        some(effects.entrySet().stream()
                                .filter(effect -> effect.getValue() > 1)
                                .map(effect -> "two effects of " + effect.getKey())),
                        some(outcomes.entrySet().stream()
                                .filter(call -> call.getValue().equals("ok")
                                        && !effects.containsKey(call.getKey().split("/", -1)[0]))
                                .map(call -> "no effect of " + call.getKey())),
                        some(outcomes.entrySet().stream()
                                .filter(call -> call.getValue().equals("begun"))
                                .map(call -> "unended " + call.getKey())))
                .flatMap(List::stream)
                .toList();
    }

    private Map<Workload.Item, Long> ends() {
        return Stream.concat(
                        results().map(Workload.Joined::item),
                        deadLetters.stream()
                                .filter(letter -> letter.header(DeadLetterHeaders.ATTEMPTS) == null)
                                .map(Evidence::item))
                .collect(Collectors.groupingBy(item -> item, Collectors.counting()));
    }

    private static boolean hasForeignRow(Workload.Joined result) {
        Workload.Item item = result.item();
        boolean hasProduct = Integer.parseInt(item.product().substring(1)) < Load.PRODUCTS;
        return !result.customer().startsWith(item.customer() + "@")
                || !Objects.equals(result.product(), hasProduct ? item.product() + "@0" : null);
    }

    private static boolean hasStaleRow(Workload.Joined result) {
        return Integer.parseInt(result.customer().split("@", -1)[1])
                < result.item().oldest();
    }

    private List<String> wrongLines() {
        Map<String, Long> written = lines.stream().collect(Collectors.groupingBy(Message::key, Collectors.counting()));
        return some(results()
                .filter(result -> result.item().number() % Workload.SAMPLED == 0)
                .flatMap(result -> Stream.of("a", "b").map(part -> result.item().number() + part))
                .filter(line -> written.getOrDefault(line, 0L) != 1)
                .map(line -> "line " + line + " was written " + written.get(line) + " times"));
    }

    /** No replay here can succeed, so each closing must have given just one more letter. */
    private List<String> wrongReplays() {
        long again = deadLetters.stream()
                .filter(letter -> letter.header(DeadLetterHeaders.ATTEMPTS) != null)
                .count();
        long distinct = closings.stream().map(Message::key).distinct().count();
        return again == closings.size() && distinct == again
                ? List.of()
                : List.of("replays: " + closings.size() + " closings of " + distinct + " letters, and " + again
                        + " new letters");
    }

    private List<String> disorder() {
        Map<String, Integer> last = new HashMap<>();
        List<String> found = new ArrayList<>();
        for (Message result : enriched) {
            int number = joined(result).item().number();
            if (requireNonNullElse(last.put(result.key(), number), -1) > number) {
                found.add("out of order " + result.value());
            }
        }
        return some(found.stream());
    }

    private List<String> wrongTotals() {
        Map<String, Workload.Total> expected = new HashMap<>();
        Message.latest(orders).values().stream()
                .map(row -> JsonMapper.shared().readValue(row, Workload.Item.class))
                .forEach(item -> expected.put(
                        item.product(),
                        expected.getOrDefault(item.product(), new Workload.Total(0, 0))
                                .plus(item, 1)));
        Map<String, String> published = Message.latest(totals);
        return some(Stream.concat(expected.keySet().stream(), published.keySet().stream())
                .distinct()
                .filter(group -> !Objects.equals(
                        expected.get(group),
                        JsonMapper.shared().readValue(String.valueOf(published.get(group)), Workload.Total.class)))
                .map(group -> "wrong total of " + group));
    }

    private static Workload.Joined joined(Message result) {
        return JsonMapper.shared().readValue(result.value(), Workload.Joined.class);
    }

    private static Workload.Item item(Message message) {
        return JsonMapper.shared().readValue(message.value(), Workload.Item.class);
    }

    private static List<String> some(Stream<String> findings) {
        return findings.limit(5).toList();
    }
}
