package io.tributary.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.command.Bank;
import io.tributary.command.CommandClient;
import io.tributary.command.CommandClients;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.json.JsonMapper;

@Tag("faults")
@Timeout(value = 12, unit = TimeUnit.MINUTES)
class FaultTests {

    private static final long SEED = Long.getLong("faults.seed", 1);

    @Test
    void exactlyOnceLosesAndRepeatsNothing() {
        Evidence evidence = run(
                true,
                Evidence::breachesOfExactlyOnce,
                "tributary.joins.with-customer.wait-for=5s",
                "tributary.joins.with-product.wait-for=300ms",
                "tributary.functions.checked.concurrency=64",
                "tributary.functions.checked.max-outage=10m");
        assertThat(evidence.deadLetters()).extracting(Message::reason).containsOnly("miss");
        assertThat(evidence.events()).hasSizeGreaterThan(500);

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
    }

    @Test
    void atLeastOnceJoinsLoseNothing() {
        run(
                false,
                Evidence::breachesOfAtLeastOnce,
                "tributary.aggregates.totals.enabled=false",
                "tributary.command-handlers.desk.enabled=false",
                "tributary.command-handlers.accounts.enabled=false");
    }

    private static Evidence run(boolean commands, Function<Evidence, List<String>> checker, String... settings) {
        try (Fleet fleet = new Fleet(List.of(settings));
                Kafka kafka = new Kafka(fleet.address());
                App caller = App.on(kafka);
                App secondCaller = App.on(kafka)) {
            kafka.create(
                    4,
                    "orders",
                    "customers",
                    "products",
                    "enriched",
                    "totals",
                    "commands",
                    "events",
                    "calls",
                    "workload-bank",
                    "workload-bookings",
                    "workload-accounts");
            Load.writeFirstRows(kafka);
            fleet.scaleOut();
            fleet.scaleOut();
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
                for (Map.Entry<String, Runnable> fault : schedule(fleet)) {
                    awaitResultOf(load.sent(), results);
                    System.out.println("After " + load.sent() + " orders: " + fault.getKey());
                    fault.getValue().run();
                    fleet.assertAlive();
                }
                load.finish();
                List<Tellers.Transfer> transfers = tellers.finish();
                Waits.patiently()
                        .atMost(Duration.ofMinutes(3))
                        .pollInterval(Duration.ofSeconds(3))
                        .untilAsserted(() ->
                                assertThat(checker.apply(Evidence.read(kafka))).isEmpty());
                if (commands) {
                    checkBank(transfers, kafka);
                }
                fleet.assertAlive();
                fleet.scaleIn();
                fleet.scaleIn();
            }
            Evidence evidence = Evidence.read(kafka);
            System.out.printf(
                    "%d orders, %d enriched, %d dead letters, %d totals, %d events, %d calls%n",
                    evidence.orders().size(),
                    evidence.enriched().size(),
                    evidence.deadLetters().size(),
                    evidence.totals().size(),
                    evidence.events().size(),
                    Message.latest(evidence.calls()).size());
            assertThat(evidence.orders().size()).isGreaterThanOrEqualTo(Load.MINIMUM);
            assertThat(evidence.results()
                            .filter(result -> result.item().oldest() > 0)
                            .count())
                    .as("results that could be stale")
                    .isGreaterThan(100);
            assertThat(checker.apply(evidence)).isEmpty();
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

    private static List<Map.Entry<String, Runnable>> schedule(Fleet fleet) {
        Random random = new Random(SEED);
        List<Map.Entry<String, Runnable>> faults = new ArrayList<>();
        for (int kill = 0; kill < 10; kill++) {
            int victim = random.nextInt(2);
            boolean keepState = kill % 2 == 0;
            faults.add(Map.entry(
                    "kill -9 of instance " + victim + (keepState ? "" : " and its state"),
                    () -> fleet.kill(victim, keepState)));
        }
        faults.add(Map.entry("a pause", () -> fleet.pausePastTheSession(0)));
        faults.add(Map.entry("a broker restart", fleet::restartBroker));
        Collections.shuffle(faults, random);
        int at = random.nextInt(faults.size());
        faults.add(at, Map.entry("scaling out", fleet::scaleOut));
        faults.add(at + 2, Map.entry("scaling in", fleet::scaleIn));
        return faults;
    }

    /** Each fault must hit a system that is working: one that has got to the orders sent since the last fault. */
    private static void awaitResultOf(int number, KafkaConsumer<byte[], byte[]> results) {
        Waits.patiently()
                .atMost(Duration.ofMinutes(2))
                .until(
                        () -> StreamSupport.stream(
                                        results.poll(Duration.ofMillis(100)).spliterator(), false)
                                .anyMatch(result -> Message.of(result)
                                                .json()
                                                .at("/item/number")
                                                .asInt()
                                        >= number),
                        Boolean::booleanValue);
    }
}
