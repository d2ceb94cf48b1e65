package io.tributary.hook;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.runtime.internal.StepStats;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.LivenessState;
import org.springframework.kafka.config.StreamsBuilderFactoryBeanConfigurer;

@Tag("long")
class HookBrokerTests {

    private final Kafka kafka = Kafka.shared();
    private final Books books = new Books();
    private final App app =
            App.on(kafka, Books.Beans.class).withBean(books).with("tributary.topics.${app}-in.partitions=4");

    @AfterEach
    void everySetupHadItsCleanup() {
        app.close();
        books.assertBalanced();
        assertThat(books.events).endsWith("cleanup third", "cleanup second", "cleanup first");
    }

    @Test
    void fourThreadsNeverShareAnInstance() {
        app.streams("num.stream.threads=4").start();
        eventually(() -> assertThat(app.factory().getKafkaStreams().metadataForLocalThreads())
                .hasSize(4)
                .allMatch(thread -> thread.activeTasks().size() == 1));
        flow(2_000, 2_000);

        assertThat(books.threads).hasSize(4);
    }

    @Test
    void aFailedTaskSetupOrADeadThreadLeaksNothingWhenTheThreadIsReplaced() {
        StreamsBuilderFactoryBeanConfigurer replacing = factory -> factory.setStreamsUncaughtExceptionHandler(
                failure -> StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.REPLACE_THREAD);
        books.failing.addAll(List.of("setup lastPerTask", "die"));
        app.withBean(replacing).streams("session.timeout.ms=3000").start();
        kafka.send(app.topic("in"), "k", "die");

        kafka.await(app.topic("out"), 1);
        app.awaitRunning();
        assertThat(books.failing).isEmpty();
        assertThat(books.count("setup perTask")).isGreaterThan(4);
        eventually(() -> assertThat(books.count("setup perTask") - books.count("cleanup perTask"))
                .isEqualTo(4));
    }

    @Test
    void aRevivedTaskGetsNewInstances() {
        // A transaction that times out on the client makes Streams close the task dirty and revive it in place.
        AtomicBoolean once = new AtomicBoolean(true);
        StreamsBuilderFactoryBeanConfigurer failing = factory -> factory.setClientSupplier(
                new org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier() {
                    @Override
                    public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
                        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer()) {
                            @Override
                            public void sendOffsetsToTransaction(
                                    Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
                                if (books.threads.size() == 1 && once.getAndSet(false)) {
                                    throw new org.apache.kafka.common.errors.TimeoutException("once");
                                }
                                super.sendOffsetsToTransaction(offsets, group);
                            }
                        };
                    }
                });
        app.withBean(failing).guarantee("exactly_once_v2").start().awaitRunning();
        kafka.send(app.topic("in"), "k", "v");

        eventually(() -> assertThat(books.count("setup perTask")).isGreaterThan(4));
        eventually(() -> assertThat(kafka.read(app.topic("out"))).isNotEmpty());
        assertThat(books.threads).hasSize(1);
    }

    @Test
    void instancesMoveWithTheirTasksAsASecondInstanceJoinsAndLeaves() {
        app.start();
        for (int round = 1; round <= 3; round++) {
            Books others = new Books();
            try (App other =
                    App.on(kafka, app.id(), Books.Beans.class).withBean(others).start()) {
                eventually(() -> assertThat(others.count("setup perTask")).isEqualTo(2));
                assertThat(books.count("setup perTask") - books.count("cleanup perTask"))
                        .isEqualTo(2);
                flow(40, 40 * round);
                assertThat(other.stats("perTask").events().get(StepStats.Event.IN))
                        .isPositive();
            }
            others.assertBalanced();
            eventually(() -> assertThat(books.count("setup perTask") - books.count("cleanup perTask"))
                    .isEqualTo(4));
        }
    }

    @Test
    void hooksAreCleanedUpAfterStreamsHasDied() {
        books.failing.add("die");
        app.start();
        kafka.send(app.topic("in"), "k", "die");

        eventually(() -> assertThat(app.state()).isEqualTo(KafkaStreams.State.ERROR));
        eventually(() -> assertThat(app.bean(ApplicationAvailability.class).getLivenessState())
                .isEqualTo(LivenessState.BROKEN));
    }

    @Test
    void aRestartedContextRepeatsBothWithoutWaitingForTheSessionTimeout() {
        app.streams("session.timeout.ms=600000").start();
        flow(10, 10);
        app.context().stop();
        books.assertBalanced();

        app.context().start();
        flow(10, 20);
        assertThat(books.count("setup first")).isEqualTo(2);
    }

    @Test
    void cleanupWaitsForAStepThatStillRuns14SecondsIntoShutdown() {
        app.start();
        kafka.send(app.topic("in"), "k", "block");
        eventually(() -> assertThat(books.running).hasValue(1));

        CompletableFuture<Void> closing = CompletableFuture.runAsync(app::close, task -> new Thread(task).start());
        Waits.steadily(
                Duration.ofSeconds(14), () -> assertThat(books.count("cleanup")).isZero());
        books.letGo.countDown();
        closing.join();
        kafka.await(app.topic("out"), 1);
    }

    private void flow(int records, int total) {
        kafka.sendAll(IntStream.range(0, records).mapToObj(index -> Message.record(app.topic("in"), "k" + index, "v")));
        kafka.await(app.topic("out"), total);
    }
}
