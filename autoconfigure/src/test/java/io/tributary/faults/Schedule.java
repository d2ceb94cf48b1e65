package io.tributary.faults;

import io.tributary.internal.cluster.Cluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded faults in rounds of three that overlap: one to a broker, one to an instance, and one from outside. */
final class Schedule {
    private final Fleet fleet;
    private final Cluster cluster;
    private final Random random;

    Schedule(Fleet fleet, Cluster cluster, long seed) {
        this.fleet = fleet;
        this.cluster = cluster;
        this.random = new Random(seed);
    }

    /** At least that many faults. Every kind comes once in four rounds. */
    List<List<Fault>> rounds(int faults) {
        List<List<Fault>> rounds = new ArrayList<>();
        while (rounds.size() * 3 < faults) {
            List<List<Fault>> kinds = Stream.of(toBrokers(), toInstances(), fromOutside())
                    .map(this::shuffled)
                    .toList();
            IntStream.range(0, 4)
                    .forEach(round -> rounds.add(
                            kinds.stream().map(kind -> kind.get(round)).toList()));
        }
        return rounds.subList(0, (faults + 2) / 3);
    }

    /** Returns once all of the round's faults are over. */
    static void strike(List<Fault> round) {
        round.stream()
                .map(fault -> CompletableFuture.runAsync(
                        fault.action(),
                        CompletableFuture.delayedExecutor(
                                fault.delayMillis(), TimeUnit.MILLISECONDS, action -> new Thread(action).start())))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private List<Fault> toBrokers() {
        int partition = random.nextInt(3);
        int transactions = random.nextInt(2);
        int node = 1 + random.nextInt(3);
        return List.of(
                fault("kill -9 of a leader", () -> fleet.killBroker(leader("orders", partition))),
                fault("kill -9 of the group's coordinator", () -> fleet.killBroker(coordinator())),
                fault(
                        "kill -9 of a transaction coordinator",
                        () -> fleet.killBroker(leader("__transaction_state", transactions))),
                fault("a pause of broker " + node, () -> fleet.pauseBroker(node)));
    }

    private List<Fault> toInstances() {
        int[] victims = random.ints(3, 0, 3).toArray();
        return List.of(
                fault("kill -9 of an instance", () -> fleet.kill(victims[0], true)),
                fault("kill -9 of an instance and its state", () -> fleet.kill(victims[1], false)),
                fault("a pause of an instance", () -> fleet.pausePastTheSession(victims[2])),
                fault("a roll to another plan", () -> fleet.roll("tributary.command-handlers.accounts.pipeline=bank")));
    }

    private List<Fault> fromOutside() {
        return random.ints(2, 1, 15)
                .boxed()
                .flatMap(seconds -> Stream.of(
                        fault(
                                "an outage of " + seconds + " s",
                                () -> fleet.failDependency(Duration.ofSeconds(seconds))),
                        fault("a replay from every instance", fleet::replay)))
                .toList();
    }

    private List<Fault> shuffled(List<Fault> faults) {
        List<Fault> copy = new ArrayList<>(faults);
        Collections.shuffle(copy, random);
        return copy;
    }

    private Fault fault(String name, Runnable action) {
        return new Fault(name, random.nextInt(3_000), action);
    }

    private int leader(String topic, int partition) {
        return cluster.describe(List.of(topic))
                .get(topic)
                .partitions()
                .get(partition)
                .leader()
                .id();
    }

    private int coordinator() {
        return cluster.await(cluster.admin()
                        .describeConsumerGroups(List.of("workload"))
                        .all())
                .get("workload")
                .coordinator()
                .id();
    }

    record Fault(String name, int delayMillis, Runnable action) {}
}
