package io.tributary.benchmark;

import io.tributary.internal.lifecycle.Deadline;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.springframework.util.Assert;

/** Times calls whose answer must equal their question. */
record RoundTrips(Function<String, CompletableFuture<String>> call) {

    private static final int IN_FLIGHT = 1_024;
    private static final int IN_SEQUENCE = 2_000;

    void measureAll() {
        call.apply("first").join();
        inParallel(Deadline.after(Duration.ofSeconds(45))::hasPassed);
        Contender.result("throughput", inParallel(Deadline.after(Duration.ofSeconds(5))::hasPassed));
        inSequence();

        Duration before = cpu();
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(4));
        Contender.result("idle", cpu().minus(before).toMillis() / 40.0);
    }

    /** For three seconds, and enough calls for a p99. */
    void inSequence() {
        List<Double> millis = new ArrayList<>();
        for (Deadline end = Deadline.after(Duration.ofSeconds(3)); !end.hasPassed() || millis.size() < IN_SEQUENCE; ) {
            String question = "call " + millis.size();
            long start = System.nanoTime();
            String answer = call.apply(question).join();
            millis.add((System.nanoTime() - start) / 1e6);
            Assert.state(answer.equals(question), "wrong answer");
        }
        double[] all = millis.stream().mapToDouble(Double::doubleValue).toArray();
        Contender.result("p50", Samples.percentile(all, 50));
        Contender.result("p99", Samples.percentile(all, 99));
    }

    /** Calls a second. */
    @SuppressWarnings("FutureReturnValueIgnored")
    double inParallel(BooleanSupplier done) {
        Semaphore room = new Semaphore(IN_FLIGHT);
        AtomicInteger answered = new AtomicInteger();
        long start = System.nanoTime();
        int sent = 0;
        for (; !done.getAsBoolean(); sent++) {
            String question = "call " + sent;
            room.acquireUninterruptibly();
            call.apply(question).whenComplete((answer, failure) -> {
                answered.addAndGet(question.equals(answer) ? 1 : 0);
                room.release();
            });
        }
        room.acquireUninterruptibly(IN_FLIGHT);
        Assert.state(answered.get() == sent, "missing or wrong answers");
        return sent * 1e9 / (System.nanoTime() - start);
    }

    /** Of the application's threads, and so without the compiler's, which is still busy after a warm-up. */
    private static Duration cpu() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        return Duration.ofNanos(LongStream.of(threads.getAllThreadIds())
                .map(threads::getThreadCpuTime)
                .filter(nanos -> nanos > 0)
                .sum());
    }
}
