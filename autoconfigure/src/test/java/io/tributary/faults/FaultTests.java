package io.tributary.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.command.Bank;
import io.tributary.command.CommandClient;
import io.tributary.command.CommandClients;
import io.tributary.command.Wallets;
import io.tributary.faults.Schedule.Fault;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;
import tools.jackson.databind.json.JsonMapper;

@Tag("faults")
@Isolated("Its seven JVMs fill two cores, so that a process beside them takes a minute to start")
@Timeout(value = 12, unit = TimeUnit.HOURS) // each wait has a limit of its own, and a run may have any number of faults
class FaultTests {
    private static final long SEED = Long.getLong("faults.seed", 1);
    private static final int COUNT = Integer.getInteger("faults.count", 12);

    @Test
    void exactlyOnceLosesAndRepeatsNothingOnACluster() {
        Evidence evidence = run(
                3,
                true,
                (fleet, kafka) -> new Schedule(fleet, kafka.cluster(), SEED).rounds(COUNT),
                Evidence::breachesOfExactlyOnce,
                "tributary.joins.with-customer.wait-for=5s",
                "tributary.joins.with-customer.max-outage=10m", // its key mapper waits for brokers that may be paused
                "tributary.joins.with-product.wait-for=300ms",
                "tributary.functions.checked.concurrency=64",
                "tributary.functions.checked.max-outage=10m",
                "tributary.errors.replay=true");

        assertThat(evidence.deadLetters()).extracting(Message::reason).containsOnly("miss");
        assertThat(evidence.events()).hasSizeGreaterThan(100);
        assertThat(evidence.closings()).isNotEmpty();

        // The checker can fail.
        List<Message> enriched = new ArrayList<>(evidence.enriched());
        enriched.set(enriched.size() - 1, enriched.get(0));
        enriched.set(
                1,
                new Message(
                        "k",
                        JsonMapper.shared()
                                .writeValueAsString(
                                        new Workload.Joined(new Workload.Item(0, "c1", "p49", 2), "c2@1", null)),
                        0,
                        null));
        List<Message> events = new ArrayList<>(evidence.events());
        events.set(1, events.get(0));
        assertThat(evidence.with(
                                enriched,
                                evidence.totals().subList(0, 10),
                                events,
                                evidence.calls().stream()
                                        .filter(call -> !call.key().startsWith("command7/")
                                                || call.value().equals("begun"))
                                        .toList())
                        .breachesOfExactlyOnce())
                .extracting(finding -> finding.split(" ", -1)[0])
                .contains("lost", "foreign", "stale", "twice", "out", "wrong", "two", "no", "unended");
        PartsView.Topics view = evidence.view();
        assertThat(view.results()).hasSizeGreaterThan(view.parts().size());
        List<Message> again = new ArrayList<>(view.results());
        again.addAll(view.results().subList(0, view.results().size() / 2));
        assertThat(new PartsView.Topics(view.parts(), view.owners(), again).breaches())
                .extracting(finding -> finding.split(" ", -1)[0])
                .contains("outdated", "backwards", "repeated");
    }

    @Test
    void atLeastOnceJoinsLoseNothing() {
        run(
                1,
                false,
                (fleet, kafka) -> Stream.of(
                                new Fault("kill -9 of an instance", 0, () -> fleet.kill(0, true)),
                                new Fault("a broker restart", 0, () -> fleet.restartBroker(1)),
                                new Fault("kill -9 of an instance and its state", 0, () -> fleet.kill(1, false)))
                        .map(List::of)
                        .toList(),
                Evidence::breachesOfAtLeastOnce,
                Stream.of(
                                "aggregates.totals",
                                "functions.sink",
                                "functions.sampled",
                                "functions.lines",
                                "joins.routed",
                                "joins.with-owner",
                                "functions.with-team",
                                "command-handlers.desk",
                                "command-handlers.wallet",
                                "command-handlers.accounts")
                        .map(step -> "tributary." + step + ".enabled=false")
                        .toArray(String[]::new));
    }

    private static Evidence run(
            int brokers,
            boolean commands,
            BiFunction<Fleet, Kafka, List<List<Fault>>> schedule,
            Function<Evidence, List<String>> checker,
            String... settings) {
        try (Fleet fleet = new Fleet(brokers, List.of(settings));
                Kafka kafka = new Kafka(fleet.address());
                App caller = App.on(kafka);
                App secondCaller = App.on(kafka)) {
            fleet.awaitWhole(kafka);
            kafka.create(
                    3,
                    "orders",
                    "customers",
                    "products",
                    "enriched",
                    "totals",
                    "lines-a",
                    "lines-b",
                    "commands",
                    "events",
                    "calls",
                    "workload-bank",
                    "workload-bookings",
                    "workload-accounts",
                    "workload-wallets",
                    "workload-movements",
                    "workload-balances");
            kafka.create(3, PartsView.TOPICS);
            Load.writeFirstRows(kafka);
            IntStream.range(0, Math.max(2, brokers)).forEach(instance -> fleet.scaleOut());
            CommandClient<String, String, String> client = commands
                    ? caller.start()
                            .bean(CommandClients.class)
                            .client("commands", String.class, String.class, String.class)
                    : null;
            try (Load load = new Load(kafka, client, SEED);
                    Tellers tellers = new Tellers(
                            commands
                                    ? List.of(
                                            Bank.client(caller, "workload"),
                                            Bank.client(secondCaller.start(), "workload"))
                                    : List.of(),
                            SEED);
                    KafkaConsumer<byte[], byte[]> results = kafka.follow("enriched")) {
                for (List<Fault> round : schedule.apply(fleet, kafka)) {
                    fleet.awaitWhole(kafka);
                    awaitResultOf(load.sent(), results);
                    System.out.printf(
                            "%tT after %d orders: %s%n",
                            LocalTime.now(ZoneOffset.UTC),
                            load.sent(),
                            round.stream().map(Fault::name).toList());
                    Schedule.strike(round);
                    fleet.assertAlive();
                }
                load.finish();
                List<Tellers.Transfer> transfers = tellers.finish();
                fleet.awaitWhole(kafka);
                Waits.patiently()
                        .atMost(Duration.ofMinutes(4))
                        .pollInterval(Duration.ofSeconds(3))
                        .untilAsserted(() ->
                                assertThat(checker.apply(Evidence.read(kafka))).isEmpty());
                if (commands) {
                    checkBank(transfers, kafka);
                    checkWallets(kafka);
                }
                fleet.assertAlive();
                IntStream.range(0, Math.max(2, brokers)).forEach(instance -> fleet.scaleIn());
            }
            Evidence evidence = Evidence.read(kafka);
            System.out.printf(
                    "%d orders, %d enriched, %d dead letters, %d replays, %d totals, %d events%n",
                    evidence.orders().size(),
                    evidence.enriched().size(),
                    evidence.deadLetters().size(),
                    evidence.closings().size(),
                    evidence.totals().size(),
                    evidence.events().size());
            assertThat(evidence.results()
                            .filter(result -> result.item().oldest() > 0)
                            .count())
                    .as("results that could be stale")
                    .isGreaterThan(20);
            // Replays go on until the instances stop, and the last of them may still be waiting for their rows.
            assertThat(checker.apply(evidence)).allMatch(breach -> breach.startsWith("replays"));
            return evidence;
        }
    }

    private static void checkBank(List<Tellers.Transfer> transfers, Kafka kafka) {
        Waits.eventually(() -> assertThat(
                        Tellers.breaches(transfers, kafka.read("workload-bookings"), kafka.read("workload-accounts")))
                .isEmpty());
        Map<Tellers.Outcome, Long> outcomes =
                transfers.stream().collect(Collectors.groupingBy(Tellers.Transfer::outcome, Collectors.counting()));
        System.out.println("Transfers: " + outcomes);
        assertThat(outcomes).containsKeys(Tellers.Outcome.ACCEPTED, Tellers.Outcome.REFUSED);

        // The checker can fail.
        List<Message> bookings = kafka.read("workload-bookings");
        bookings.add(bookings.get(0));
        assertThat(Tellers.breaches(transfers, bookings, kafka.read("workload-accounts")))
                .extracting(finding -> finding.split(" ", -1)[0])
                .contains("booked", "unbalanced");
    }

    private static void checkWallets(Kafka kafka) {
        Waits.eventually(
                () -> assertThat(Wallets.breaches(kafka.read("workload-movements"), kafka.read("workload-balances")))
                        .isEmpty());
        assertThat(kafka.read("workload-movements"))
                .extracting(order -> order.json().get("@type").asString())
                .contains("Pay", "Expire", "Credit", "Refund");
    }

    /** Each round must hit a system that is working: one whose every partition has got to the orders sent since the last. */
    private static void awaitResultOf(int number, KafkaConsumer<byte[], byte[]> results) {
        Map<Integer, Integer> reached = new HashMap<>();
        Waits.patiently().atMost(Duration.ofMinutes(3)).untilAsserted(() -> {
            results.poll(Duration.ofMillis(100))
                    .forEach(result -> reached.merge(
                            result.partition(),
                            Message.of(result).json().at("/item/number").asInt(),
                            Math::max));
            assertThat(reached)
                    .hasSize(3)
                    .allSatisfy((partition, last) -> assertThat(last).isGreaterThanOrEqualTo(number));
        });
    }
}
