package io.tributary.test.internal;

import static java.util.Objects.requireNonNullElse;

import io.tributary.command.internal.client.Loopback;
import io.tributary.command.internal.server.Outbox;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.plan.internal.config.PipelineConfigs;
import io.tributary.runtime.internal.StepThreads;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.test.TestRecord;
import org.jspecify.annotations.Nullable;

/** Runs each pipeline in one of Kafka's test drivers, and carries records from one to another as a broker would. */
final class DriverEngine implements Engine {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration LOOK_AGAIN = Duration.ofMillis(1);
    private static final Duration SMALLEST_STEP = Duration.ofMillis(10);

    private final Application application;
    private final MemoryTopics topics = new MemoryTopics(this::write);
    private final Queue<ProducerRecord<byte[], byte[]>> inbox = new ConcurrentLinkedQueue<>();
    private final List<Driver> drivers = new ArrayList<>();

    /** A driver is for one thread at a time. Whoever holds this also takes in what other threads, and the steps themselves, send. */
    private final ReentrantLock driving = new ReentrantLock();

    private Instant now = Instant.EPOCH;

    DriverEngine(Application application) {
        this.application = application;
    }

    MemoryTopics topics() {
        return topics;
    }

    @Override
    public void begin() {
        drive(() -> {
            topics.clear();
            now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
            application.bean(ScenarioClock.class).reset();
            application
                    .topologies()
                    .forEach((pipeline, topology) -> drivers.add(new Driver(
                            new TopologyTestDriver(
                                    topology,
                                    application
                                            .bean(PipelineConfigs.class)
                                            .of(pipeline)
                                            .properties(),
                                    now),
                            Application.inputsOf(topology))));
        });
    }

    @Override
    public void send(ProducerRecord<byte[], byte[]> record) {
        drive(() -> inbox.add(record));
    }

    /** The steps grow while nothing happens, so that a day passes quickly and a retry still comes at about its time. */
    @Override
    public void advance(Duration time) {
        Duration quiet = Duration.ZERO;
        for (Duration left = time; left.toMillis() > 0; ) {
            Duration step = Duration.ofMillis(
                    Math.min(left.toMillis(), Math.max(SMALLEST_STEP.toMillis(), quiet.toMillis() / 10)));
            List<Long> before = application.activity();
            drive(() -> {
                now = now.plus(step);
                drivers.forEach(driver -> driver.kafkas().advanceWallClockTime(step));
            });
            application.bean(Loopback.class).elapse(step);
            quiet = before.equals(application.activity()) ? quiet.plus(step) : Duration.ZERO;
            left = left.minus(step);
        }
    }

    @Override
    public List<ConsumerRecord<byte[], byte[]>> recordsOf(String topic) {
        drive(() -> {});
        return topics.all(topic);
    }

    @Override
    public void end() {
        driving.lock();
        try {
            application.bean(Loopback.class).giveUpAll();
            inbox.clear();
            drivers.forEach(driver -> driver.kafkas().close());
        } finally {
            drivers.clear();
            driving.unlock();
        }
    }

    private void write(List<ProducerRecord<byte[], byte[]>> records) {
        inbox.addAll(records);
        while (!inbox.isEmpty() && !driving.isHeldByCurrentThread() && driving.tryLock()) {
            try {
                if (drivers.isEmpty()) {
                    return; // before the first test, which will take them in
                }
                settle();
            } finally {
                driving.unlock();
            }
        }
    }

    private void drive(Runnable action) {
        driving.lock();
        try {
            action.run();
            settle();
        } finally {
            driving.unlock();
        }
        write(List.of());
    }

    private void settle() {
        StepThreads threads = application.bean(StepThreads.class);
        Deadline stalled = Deadline.after(PATIENCE);
        for (boolean busy = true; busy; ) {
            List<Long> before = application.activity();
            for (ProducerRecord<byte[], byte[]> record = inbox.poll(); record != null; record = inbox.poll()) {
                deliver(
                        record.topic(),
                        new TestRecord<>(
                                record.key(),
                                record.value(),
                                record.headers(),
                                requireNonNullElse(record.timestamp(), now.toEpochMilli())),
                        null);
            }
            if (application.needsTimers()) {
                Duration nudge = application.bean(ScenarioClock.class).nudge();
                drivers.forEach(driver -> driver.kafkas().advanceWallClockTime(nudge));
            }
            boolean moved = collect() || !inbox.isEmpty() || !before.equals(application.activity());
            busy = moved || threads.hasCallsInFlight();
            if (busy && !moved) {
                LockSupport.parkNanos(LOOK_AGAIN.toNanos());
            }
            if (stalled.hasPassed()) {
                throw new AssertionError("The steps have not settled within " + PATIENCE.toSeconds()
                        + " s. A call may be blocked, or a record may circle");
            }
        }
    }

    private boolean collect() {
        boolean any = false;
        for (Driver driver : drivers) {
            for (String topic : List.copyOf(driver.kafkas().producedTopicNames())) {
                for (TestRecord<byte[], byte[]> record : driver.kafkas()
                        .createOutputTopic(topic, new ByteArrayDeserializer(), new ByteArrayDeserializer())
                        .readRecordsToList()) {
                    deliver(topic, record, driver);
                    any = true;
                }
            }
        }
        return any;
    }

    /** A driver has already given itself what it has written. */
    private void deliver(String topic, TestRecord<byte[], byte[]> record, @Nullable Driver writer) {
        ConsumerRecord<byte[], byte[]> written = topics.append(topic, record);
        if (topic.equals(
                Outbox.OUTPUT.topic(application.bean(ConfiguredStreams.class).applicationId()))) {
            application.bean(Loopback.class).deliver(written);
        }
        drivers.stream()
                .filter(driver -> !driver.equals(writer) && driver.inputs().contains(topic))
                .forEach(driver -> driver.kafkas()
                        .createInputTopic(topic, new ByteArraySerializer(), new ByteArraySerializer())
                        .pipeInput(new TestRecord<>(
                                record.key(),
                                record.value(),
                                HeaderSets.copyOf(record.headers()),
                                record.timestamp())));
    }

    private record Driver(TopologyTestDriver kafkas, Set<String> inputs) {}
}
