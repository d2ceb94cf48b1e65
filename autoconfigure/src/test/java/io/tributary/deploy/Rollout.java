package io.tributary.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.Broker;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import io.tributary.testing.Scratch;
import io.tributary.testing.Waits;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** Three processes under steady load, which are replaced as Kubernetes does it: an old one stops when a new one is ready. */
final class Rollout implements AutoCloseable {
    static final String CURRENT = System.getProperty("java.class.path");
    static final String NO_SOURCE = "functions.added.enabled=false";
    static final String NO_AGGREGATE = "aggregates.count.enabled=false";

    private final Broker broker = new Broker("num.partitions=4").start();
    private final Kafka kafka = new Kafka(broker.address());
    private final Deque<Jvm> instances = new ArrayDeque<>();
    private final ScheduledExecutorService load = Executors.newScheduledThreadPool(2);
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicInteger seen = new AtomicInteger();
    private final AtomicLong longestPause = new AtomicLong();
    private final KafkaConsumer<byte[], byte[]> results;
    private final Future<?> writing;
    private volatile long lastOutput;

    @SuppressWarnings("FutureReturnValueIgnored")
    Rollout(String classPath, String... settings) {
        kafka.create(4, "in", "table", "out", "added", "added-out", "count");
        IntStream.range(0, 3).forEach(index -> instances.add(start(classPath, settings)));
        results = kafka.follow("out");
        writing = load.scheduleWithFixedDelay(
                () -> kafka.send("in", "k" + sent.get(), String.valueOf(sent.getAndIncrement())),
                0,
                10,
                TimeUnit.MILLISECONDS);
        lastOutput = System.nanoTime();
        load.scheduleWithFixedDelay(this::watch, 0, 10, TimeUnit.MILLISECONDS);
    }

    Kafka kafka() {
        return kafka;
    }

    void rollTo(String classPath, String... settings) {
        for (int count = 0; count < 3; count++) {
            instances.add(start(classPath, settings));
            try (Jvm old = instances.remove()) {
                old.stop();
                assertThat(old.output()).doesNotContain("Streams has died");
            }
        }
        int due = sent.get();
        Waits.patiently().until(() -> seen.get() > due);
        System.out.printf("Rolled to %s; the longest pause so far is %d ms%n", List.of(settings), longestPause.get());
    }

    /** Stops the load, checks the output, and returns how many records were sent. */
    int finish() {
        assertThat(longestPause.get()).as("the longest pause in ms").isLessThan(15_000);
        writing.cancel(false);
        Waits.eventually(() -> assertThat(kafka.read("out").stream()
                        .map(result -> Integer.valueOf(result.value()))
                        .sorted()
                        .toList())
                .isEqualTo(IntStream.range(0, sent.get()).boxed().toList()));
        return sent.get();
    }

    @Override
    public void close() {
        load.shutdownNow();
        Waits.patiently().until(load::isTerminated);
        results.close();
        instances.forEach(Jvm::close);
        kafka.close();
        broker.close();
    }

    private void watch() {
        int count = results.poll(Duration.ofMillis(50)).count();
        long now = System.nanoTime();
        longestPause.accumulateAndGet(TimeUnit.NANOSECONDS.toMillis(now - lastOutput), Math::max);
        seen.addAndGet(count);
        lastOutput = count > 0 ? now : lastOutput;
    }

    private Jvm start(String classPath, String... settings) {
        int port = Broker.freePort();
        Jvm jvm = new Jvm(
                "rolled",
                classPath,
                List.of("-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
                RolledApp.class.getName(),
                Stream.concat(
                                Stream.of(settings).map(setting -> "tributary." + setting),
                                Stream.of(
                                        "spring.application.name=rolled",
                                        "server.address=127.0.0.1",
                                        "server.port=" + port,
                                        "spring.kafka.bootstrap-servers=" + broker.address(),
                                        "spring.kafka.streams.state-dir=" + Scratch.directory(),
                                        "spring.kafka.streams.properties.processing.guarantee=exactly_once_v2"))
                        .map(setting -> "--" + setting)
                        .toList());
        HttpClient http = HttpClient.newHttpClient();
        HttpRequest probe = HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + port + "/actuator/health/readiness"))
                .build();
        Waits.patiently()
                .pollInterval(Duration.ofMillis(300))
                .ignoreException(ConnectException.class)
                .failFast(() ->
                        assertThat(jvm.process().isAlive()).as(jvm::output).isTrue())
                .until(() ->
                        http.send(probe, HttpResponse.BodyHandlers.discarding()).statusCode() == 200);
        return jvm;
    }
}
