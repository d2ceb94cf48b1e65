package io.tributary.benchmark;

import static io.tributary.benchmark.Arena.Entry.EXACTLY_ONCE;
import static io.tributary.benchmark.Arena.Entry.ours;
import static io.tributary.benchmark.Arena.Entry.peer;

import io.tributary.internal.lifecycle.Deadline;
import io.tributary.testing.Jvm;
import io.tributary.testing.Message;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.streams.KeyValue;
import tools.jackson.databind.json.JsonMapper;

/** Totals of events, duplicates, a group of a million values, and many partitions. */
record EventRuns(Arena arena) {

    private static final int PAYMENTS = 3_000_000;
    private static final int CARDS = 100;
    private static final int VALUES = 1_000_000;
    private static final int IDS = 10_000_000;
    private static final int FEW = 10_000;

    void run() {
        String uncached = "spring.kafka.streams.state-store-cache-max-size=0";
        arena.rounds(
                List.of(
                        peer("window.by-hand", EventContenders.TotalsByHand.class, EXACTLY_ONCE, uncached),
                        ours("window.tributary", EventContenders.Totals.class, "tributary.aggregates.spend.window=1h"),
                        peer("last.by-hand", EventContenders.TotalsByHand.class, EXACTLY_ONCE, "sliding=true"),
                        ours("last.tributary", EventContenders.Totals.class, "tributary.aggregates.spend.last=10m"),
                        peer("once.by-hand", EventContenders.OnceByHand.class, EXACTLY_ONCE),
                        ours("once.tributary", EventContenders.Once.class, "in=payments")),
                () -> arena.fill("payments", PAYMENTS, EventRuns::payment),
                entry -> arena.with(
                        entry,
                        (jvm, id) -> arena.samples()
                                .add(
                                        entry.name(),
                                        rate(jvm, id, entry.name().startsWith("once") ? "payments" : "-repartition"))));
        extremes();
        manyIds();
        manyPartitions();
    }

    /** Each card pays every six seconds, and so a hundred times in ten minutes. */
    private static KeyValue<String, Object> payment(int number) {
        return KeyValue.pair(
                "c" + number % CARDS,
                new EventContenders.Payment(
                        "p" + number, "c" + number % CARDS, number % 997, 1_700_000_000_000L + 60L * number));
    }

    /** By the offsets that are committed in the last topic before the totals, since a sliding window has many results for one event. */
    private double rate(Jvm jvm, String group, String lastTopic) {
        Callable<Long> read = () -> arena.kafka().cluster().committed(group, false).entrySet().stream()
                .filter(at -> at.getKey().topic().endsWith(lastTopic))
                .mapToLong(at -> at.getValue().offset())
                .sum();
        Arena.whileWell(jvm).until(read, count -> count > 0);
        Deadline warm = Deadline.after(Duration.ofSeconds(15));
        long first = Arena.whileWell(jvm).until(read, count -> warm.hasPassed() || count > PAYMENTS / 2);
        long start = System.nanoTime();
        Deadline measured = Deadline.after(Duration.ofSeconds(10));
        long last = Arena.whileWell(jvm)
                .until(read, count -> (measured.hasPassed() && count > first) || count > PAYMENTS - 100_000);
        return (last - first) * 1e9 / (System.nanoTime() - start);
    }

    private void extremes() {
        arena.rounds(
                List.of(
                        ours("values.sum", EventContenders.Sum.class, "in=values"),
                        ours("values.max", EventContenders.Max.class, "in=values")),
                () -> arena.fill(
                        "values",
                        VALUES,
                        number -> KeyValue.pair(
                                "p" + number, new EventContenders.Payment("", "one", number * 7_919L % 1_000_003, 0))),
                entry -> arena.with(
                        entry, (jvm, out) -> arena.samples().add(entry.name(), arena.rate(jvm, out, 1, VALUES))));
    }

    private void manyIds() {
        arena.rounds(
                List.of(ours("ids.remembered", EventContenders.Once.class, "in=ids", "heap=256m")),
                () -> arena.fill("ids", IDS, EventRuns::payment),
                entry -> arena.with(
                        entry, (jvm, out) -> arena.samples().add(entry.name(), arena.rate(jvm, out, IDS / 10, IDS))));
    }

    /** The tasks are open and have each had a row before the clock starts. */
    private void manyPartitions() {
        arena.rounds(
                Stream.of(4, 200)
                        .map(count -> ours("partitions." + count, EventContenders.Sum.class, "in=spread-" + count))
                        .toList(),
                () -> {},
                entry -> {
                    String topic = entry.settings().get(0).substring("in=".length());
                    arena.kafka().create(Integer.parseInt(topic.substring("spread-".length())), topic);
                    arena.with(
                            entry,
                            (jvm, out) -> IntStream.rangeClosed(1, 3).forEach(batch -> {
                                long start = System.nanoTime();
                                arena.kafka()
                                        .sendAll(IntStream.range((batch - 1) * FEW, batch * FEW)
                                                .mapToObj(number -> Message.record(
                                                        topic,
                                                        "p" + number,
                                                        JsonMapper.shared()
                                                                .writeValueAsString(new EventContenders.Payment(
                                                                        "", "c" + number % 1_000, 1, 0)))));
                                Arena.whileWell(jvm)
                                        .until(() -> arena.kafka().read(out).size() >= batch * FEW);
                                arena.samples()
                                        .add(
                                                entry.name() + (batch == 1 ? ".first" : ".later"),
                                                (System.nanoTime() - start) / 1e9);
                            }));
                    arena.kafka().delete(topic);
                });
    }
}
