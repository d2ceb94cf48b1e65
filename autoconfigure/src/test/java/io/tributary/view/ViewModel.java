package io.tributary.view;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.App;
import io.tributary.testing.Message;
import io.tributary.testing.Service;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * Orders over five tables, with a lookup of each kind, and what a recomputation gives for them. A view of three steps makes the
 * documents. Behind it are a bulk sink, a total, and a second view that splits them.
 */
final class ViewModel {

    static final List<String> TABLES = List.of("customers", "lines", "products", "rates", "zones");

    private static final String UNREADABLE = "{";

    final Index index = new Index();

    private final Random random;
    private final Map<String, Map<String, Object>> rows = new HashMap<>();
    private int version;

    ViewModel(long seed) {
        random = new Random(seed * 7_919);
    }

    App configure(App app, String... settings) {
        return app.withBean(index).with("tributary.errors.replay=true").with(settings);
    }

    /** Writes or deletes one row of any topic, and returns its key if that is an order's. */
    String change(Sender sender) {
        return random.nextInt(3) == 0 ? change(sender, "orders") : changeTable(sender);
    }

    String changeTable(Sender sender) {
        return change(sender, TABLES.get(random.nextInt(TABLES.size())));
    }

    private String change(Sender sender, String topic) {
        int number = random.nextInt(Map.of("orders", 8, "lines", 12).getOrDefault(topic, 4));
        String key = topic.charAt(0) + "" + number;
        Object row = random.nextInt(6) == 0
                ? null
                : switch (topic) {
                    case "orders" ->
                        new Order(
                                "o" + number,
                                ++version,
                                random.nextInt(9) == 0 ? null : "c" + random.nextInt(4),
                                "12" + random.nextInt(3),
                                random.nextInt(40));
                    case "lines" -> new Line("o" + random.nextInt(8), "p" + random.nextInt(4));
                    case "rates" -> new Rate(10 * number, random.nextInt(3));
                    case "zones" -> new Zone(List.of("1", "12", "120", "121").get(number), "zone" + random.nextInt(2));
                    case "products" ->
                        random.nextInt(4) == 0
                                ? UNREADABLE
                                : new Named(random.nextInt(6) == 0 ? "bad" : "n" + random.nextInt(3));
                    default -> new Named("n" + random.nextInt(3));
                };
        write(sender, topic, key, row);
        return topic.equals("orders") ? key : null;
    }

    void mend(Sender sender) {
        List.copyOf(table("products").keySet()).forEach(key -> write(sender, "products", key, new Named("mended")));
    }

    static Stream<String> keys() {
        return IntStream.range(0, 8).mapToObj(number -> "o" + number);
    }

    boolean fails(String key) {
        return isMatched(key)
                && linesOf(key)
                        .map(line -> table("products").get(line.product()))
                        .anyMatch(product -> UNREADABLE.equals(product) || new Named("bad").equals(product));
    }

    long count(boolean onlyUnmatched) {
        return table("orders").keySet().stream()
                .filter(key -> !onlyUnmatched || !isMatched(key))
                .count();
    }

    /** Null if the order has none. */
    Document document(String key) {
        if (!isMatched(key)) {
            return null;
        }
        Order order = (Order) table("orders").get(key);
        return new Document(
                key,
                order.version(),
                ((Named) table("customers").get(order.customer())).name(),
                linesOf(key)
                        .map(line -> table("products").get(line.product()) instanceof Named found ? found.name() : "?")
                        .toList(),
                all("rates", Rate.class)
                        .filter(rate -> rate.from() <= order.day())
                        .max(Comparator.comparingInt(Rate::from))
                        .map(Rate::percent)
                        .orElse(-1),
                all("zones", Zone.class)
                        .filter(zone -> order.code().startsWith(zone.prefix()))
                        .max(Comparator.comparing(Zone::prefix))
                        .map(Zone::name)
                        .orElse("?"));
    }

    /** For when nothing fails. The reader gives each record that a topic has had, in the order of each key. */
    void check(Function<String, List<Message>> reader) {
        List<Document> documents =
                keys().map(this::document).filter(Objects::nonNull).toList();
        Map<String, String> expected = documents.stream().collect(Collectors.toMap(Document::id, ViewModel::json));
        assertThat(present(reader.apply("documents"))).isEqualTo(expected);
        assertThat(index.rows).isEqualTo(expected);
        assertThat(present(reader.apply("totals")))
                .isEqualTo(documents.stream()
                        .collect(Collectors.groupingBy(
                                Document::customer,
                                Collectors.collectingAndThen(
                                        Collectors.summingInt(one -> one.items().size()), String::valueOf))));
        assertThat(present(reader.apply("items")))
                .isEqualTo(documents.stream()
                        .flatMap(one -> one.split().stream())
                        .filter(item -> table("customers").containsKey(item.buyer()))
                        .collect(Collectors.toMap(
                                Item::id,
                                item -> item.name() + " for "
                                        + ((Named) table("customers").get(item.buyer())).name())));
    }

    /** No result comes twice in a row, and none is of an older order than one before it. */
    static void checkSequence(List<Message> documents) {
        Map<String, String> last = new HashMap<>();
        Map<String, Integer> versions = new HashMap<>();
        for (Message one : documents) {
            assertThat(String.valueOf(one.value()))
                    .as("after %s", last)
                    .isNotEqualTo(last.put(one.key(), String.valueOf(one.value())));
            if (one.value() != null) {
                int found = one.json().get("version").asInt();
                assertThat(found).isEqualTo(versions.merge(one.key(), found, Math::max));
            }
        }
    }

    static String json(Object row) {
        return (row == null || row instanceof String)
                ? (String) row
                : JsonMapper.shared().writeValueAsString(row);
    }

    private static Map<String, String> present(List<Message> records) {
        Map<String, String> latest = Message.latest(records);
        latest.values().removeIf(Objects::isNull);
        return latest;
    }

    private void write(Sender sender, String topic, String key, Object row) {
        table(topic).compute(key, (same, before) -> row);
        sender.send(topic, key, json(row));
    }

    private boolean isMatched(String key) {
        return table("orders").get(key) instanceof Order order
                && order.customer() != null
                && table("customers").containsKey(order.customer());
    }

    private Stream<Line> linesOf(String order) {
        return all("lines", Line.class).filter(line -> line.order().equals(order));
    }

    private <T> Stream<T> all(String topic, Class<T> type) {
        return table(topic).values().stream().map(type::cast);
    }

    private Map<String, Object> table(String topic) {
        return rows.computeIfAbsent(topic, unused -> new TreeMap<>());
    }

    interface Sender {
        void send(String topic, String key, String value);
    }

    record Order(String id, int version, String customer, String code, int day) {}

    record Named(String name) {}

    record Line(String order, String product) {}

    record Rate(int from, int percent) {}

    record Zone(String prefix, String name) {}

    record Draft(Order order, String customer, List<Line> lines) {}

    record Item(String id, String name, String buyer) {}

    record Document(String id, int version, String customer, List<String> items, int rate, String zone) {
        List<Item> split() {
            return IntStream.range(0, items.size())
                    .mapToObj(number -> new Item(id + "/" + number, items.get(number), "c" + (version + number) % 4))
                    .toList();
        }
    }

    /** What the bulk sink has been given, and a dependency of the view and the sink. */
    static final class Index {
        final Map<String, String> rows = new ConcurrentHashMap<>();
        final Service service = new Service();
        volatile boolean refuses;
    }
}
