package io.tributary.faults;

import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.table.GlobalTables;
import io.tributary.table.TableIndex;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.json.JsonMapper;

/** The workload's view. An owner's row changes only in a short span, so a change that the view misses is never made up for. */
class PartsView {

    static final String[] TOPICS = {"parts", "owners", "part-views"};

    /** Each batch has an owner, who is written then, changed 10 batches later, and perhaps deleted after 10 more. */
    static void write(int batch, Random random, Sender sender) {
        for (int index = 0; index < 10; index++) {
            Part part = new Part(10 * batch + index, "w" + (batch + random.nextInt(40) - 20));
            sender.send("parts", "p" + random.nextInt(3_000), index == 0 ? null : json(part));
        }
        sender.send("owners", "w" + batch, json(new Owner("new", batch / 4)));
        sender.send("owners", "w" + (batch - 10), json(new Owner("changed", (batch - 10) / 3)));
        if (batch % 5 == 0) {
            sender.send("owners", "w" + (batch - 20), null);
        }
    }

    @Bean
    @GlobalJoin(from = "parts", table = "owners", mappedKey = "owner", follow = true)
    ValueJoiner<Part, Owner, Result> withOwner() {
        return (part, owner) -> new Result(part, owner, 0);
    }

    @Bean
    @StreamFunction(after = "withOwner", follow = true, concurrency = 4, to = "part-views")
    UnaryOperator<Result> withTeam(GlobalTables tables) {
        TableIndex<Integer, Owner> teams =
                tables.table("owners", String.class, Owner.class).index("team", Integer.class);
        return so -> new Result(
                so.part(), so.owner(), teams.findAll(so.owner().team()).size());
    }

    private static String json(Object row) {
        return JsonMapper.shared().writeValueAsString(row);
    }

    private static <T> Map<String, T> rows(List<Message> records, Class<T> type) {
        return Message.latest(records).entrySet().stream()
                .filter(row -> row.getValue() != null)
                .collect(Collectors.toMap(
                        Map.Entry::getKey, row -> JsonMapper.shared().readValue(row.getValue(), type)));
    }

    interface Sender {
        void send(String topic, String key, String value);
    }

    record Part(int number, String owner) {}

    record Owner(String name, int team) {}

    record Result(Part part, Owner owner, int inTeam) {}

    /** What the view's topics hold after a run. */
    record Topics(List<Message> parts, List<Message> owners, List<Message> results) {

        static Topics read(Kafka kafka) {
            return new Topics(kafka.read("parts"), kafka.read("owners"), kafka.read("part-views"));
        }

        Stream<String> breaches() {
            Map<String, Owner> table = rows(owners, Owner.class);
            Map<Integer, Long> teams =
                    table.values().stream().collect(Collectors.groupingBy(Owner::team, Collectors.counting()));
            Map<String, Result> expected = new HashMap<>();
            rows(parts, Part.class)
                    .forEach((key, part) -> Optional.ofNullable(table.get(part.owner()))
                            .ifPresent(owner -> expected.put(
                                    key,
                                    new Result(
                                            part, owner, teams.get(owner.team()).intValue()))));
            Map<String, Result> found = rows(results, Result.class);
            return Stream.concat(
                    Stream.concat(expected.keySet().stream(), found.keySet().stream())
                            .distinct()
                            .filter(key -> !Objects.equals(expected.get(key), found.get(key)))
                            .map(key ->
                                    "outdated view of " + key + ": " + found.get(key) + ", not " + expected.get(key)),
                    sequence());
        }

        private Stream<String> sequence() {
            Map<String, String> last = new HashMap<>();
            Map<String, Integer> newest = new HashMap<>();
            List<String> found = new ArrayList<>();
            for (Message result : results) {
                if (result.value() != null) {
                    int number = result.json().at("/part/number").asInt();
                    if (number < newest.merge(result.key(), number, Math::max)) {
                        found.add("backwards " + result.pair());
                    }
                }
                if (Objects.equals(last.put(result.key(), result.value()), result.value()) && result.value() != null) {
                    found.add("repeated " + result.pair());
                }
            }
            return found.stream();
        }
    }
}
