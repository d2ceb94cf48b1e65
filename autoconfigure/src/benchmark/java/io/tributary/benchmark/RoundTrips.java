package io.tributary.benchmark;

import io.tributary.internal.lifecycle.Deadline;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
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
import org.springframework.util.Assert;

/** Times calls whose answer must equal their question. */
record RoundTrips(Function<String, CompletableFuture<String>> call) {

    static final String FIRST = "first";

    private static final int IN_FLIGHT = 1_024;
    private static final int IN_SEQUENCE = 2_000;

    void measureAll() {
        call.apply(FIRST).join();
        warmUp();
        Usage warm = Usage.now();
        long start = System.nanoTime();
        int calls = inParallel(Deadline.after(Duration.ofSeconds(10))::hasPassed);
        Contender.result("throughput", calls * 1e9 / (System.nanoTime() - start));
        warm.reportFor(calls);
        inSequence();

        long before = Usage.now().cpuNanos();
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(4));
        Contender.result("idle", (Usage.now().cpuNanos() - before) / 4e7);
    }

    /** While the compiler works, it has one of the cores to itself. */
    private void warmUp() {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        Deadline latest = Deadline.after(Duration.ofMinutes(2));
        long before;
        do {
            before = compiler.getTotalCompilationTime();
            inParallel(Deadline.after(Duration.ofSeconds(5))::hasPassed);
        } while (compiler.getTotalCompilationTime() - before > 500 && !latest.hasPassed());
        Contender.result("warm-up", 120.0 - latest.remaining().toMillis() / 1e3);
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

    /** Returns the number of calls. */
    @SuppressWarnings("FutureReturnValueIgnored")
    int inParallel(BooleanSupplier done) {
        Semaphore room = new Semaphore(IN_FLIGHT);
        AtomicInteger answered = new AtomicInteger();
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
        return sent;
    }
}
