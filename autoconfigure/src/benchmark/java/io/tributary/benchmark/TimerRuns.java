package io.tributary.benchmark;

import io.tributary.command.CommandHandler;
import io.tributary.command.StatefulCommandFunction;
import io.tributary.testing.Message;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.springframework.context.annotation.Bean;

/** How late a handler's timers are, how many it can keep, and what a crowd of them costs its callers. */
record TimerRuns(Arena arena) {

    private static final int PENDING = 1_000_000;
    private static final int CROWD = 100_000;

    void run() {
        arena.rounds(
                List.of(Arena.Entry.ours("timers", Alarms.class, "heap=256m", "tributary.create-topics=all")),
                () -> {},
                entry -> arena.with(entry, (jvm, out) -> {
                    long far = System.currentTimeMillis() + Duration.ofDays(1).toMillis();
                    set(out, "far", PENDING, number -> far + number);
                    arena.awaitSize(jvm, out + "-replies", PENDING);

                    long first = System.currentTimeMillis() + 10_000;
                    set(out, "idle", 100, number -> first + 137L * number);
                    double[] late = Arena.whileWell(jvm)
                            .pollInterval(Duration.ofSeconds(5))
                            .until(() -> lateness(out, "idle"), all -> all.length == 100);
                    arena.samples().add("timers.late.p50", Samples.percentile(late, 50));
                    arena.samples().add("timers.late.max", Samples.percentile(late, 100));

                    long together = System.currentTimeMillis() + 25_000;
                    set(out, "crowd", CROWD, number -> together);
                    Arena.whileWell(jvm).until(() -> System.currentTimeMillis() > together);
                    for (int call = 0; call < 40; call++) {
                        arena.kafka().send(out + "-commands", "caller" + call, "-" + System.currentTimeMillis());
                        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
                    }
                    double[] crowd = Arena.whileWell(jvm)
                            .pollInterval(Duration.ofSeconds(5))
                            .until(() -> lateness(out, "crowd"), all -> all.length == CROWD);
                    arena.samples().add("timers.crowd", Samples.percentile(crowd, 100) / 1_000);
                    arena.samples().add("timers.caller.max", Samples.percentile(lateness(out, "caller"), 100));
                }));
    }

    private void set(String out, String stem, int count, IntToLongFunction time) {
        arena.kafka()
                .sendAll(IntStream.range(0, count)
                        .mapToObj(number ->
                                Message.record(out + "-commands", stem + number, "" + time.applyAsLong(number))));
    }

    private double[] lateness(String out, String stem) {
        return arena.kafka().read(out).stream()
                .filter(event -> event.key().startsWith(stem))
                .mapToDouble(event -> Double.parseDouble(event.value()))
                .toArray();
    }

    /** A time sets a timer for then, and a negative one emits how long ago it was. */
    static class Alarms {
        @Bean
        @CommandHandler(from = "${out}-commands", events = "${out}", states = "${out}-replies")
        StatefulCommandFunction<String, String, String, String, String> alarms() {
            return (key, command, context) -> {
                long time = Long.parseLong(command);
                if (time > 0) {
                    context.schedule("alarm", Instant.ofEpochMilli(time), "-" + time);
                    context.setState("set");
                } else {
                    context.emit(key, "" + (System.currentTimeMillis() + time));
                }
                return "";
            };
        }
    }
}
