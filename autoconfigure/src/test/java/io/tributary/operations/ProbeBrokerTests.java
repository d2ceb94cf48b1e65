package io.tributary.operations;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.command.CommandException;
import io.tributary.command.Desk;
import io.tributary.command.SendOptions;
import io.tributary.function.StreamFunction;
import io.tributary.testing.App;
import io.tributary.testing.Broker;
import io.tributary.testing.Interceptor;
import io.tributary.testing.Kafka;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.streams.KafkaStreams;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Scope;

class ProbeBrokerTests {

    @Test
    void probesAnswerDuringARestoreAndFollowTheBrokerAndShutdownNeedsNoBroker() throws Exception {
        try (Logs logs = new Logs("io.tributary.table");
                Broker broker = new Broker().start();
                Kafka kafka = new Kafka(broker.address());
                App app = App.on(kafka, Shop.class, Desk.class)
                        .complete()
                        .with("tributary.health.broker-grace=4s", "tributary.shutdown-timeout=3s")) {
            kafka.create(1, app.topic("customers"));
            kafka.sendAll(IntStream.range(0, 4_000)
                    .mapToObj(index -> Message.record(app.topic("customers"), "c" + index, Shop.ADA)));
            app.streams(
                    "global.consumer.interceptor.classes=" + SlowRestore.class.getName(),
                    "global.consumer.max.poll.records=1000");
            FutureTask<App> starting = new FutureTask<>(app::start);
            new Thread(starting).start();

            Waits.block(SlowRestore.STALLED);
            assertThat(app.probes()).containsExactly(200, 503);
            assertThat(logs.containing("Loading table '" + app.topic("customers") + "': 1000 rows, 25%"))
                    .hasSize(1);
            Waits.steadily(Duration.ofSeconds(5), () -> assertThat(app.probes()).containsExactly(200, 503));
            SlowRestore.LET_GO.countDown();
            starting.get();
            assertThat(logs.containing("Loading table '" + app.topic("customers") + "': 2000 rows, 50%"))
                    .singleElement()
                    .asString()
                    .matches(".*about \\d+ s left");
            eventually(() -> assertThat(app.probes()).containsExactly(200, 200));

            broker.close();
            eventually(() -> assertThat(app.probes()).containsExactly(200, 503));
            broker.start();
            eventually(() -> assertThat(app.probes()).containsExactly(200, 200));

            Desk.answer(Desk.client(app, app).send("k", new Desk.Ask("hello")));
            broker.close();
            CompletableFuture<Desk.Told> unanswerable = Desk.client(app, app)
                    .send("k", new Desk.Ask("hello"), SendOptions.defaults().withTimeout(Duration.ofHours(1)));
            KafkaStreams streams = app.factory().getKafkaStreams();
            app.close();
            assertThat(Desk.failure(unanswerable)).isInstanceOf(CommandException.class);

            broker.start(); // a commit that was under way keeps its thread until the broker answers
            eventually(() -> assertThat(streams.state().hasCompletedShutdown()).isTrue());
        }
    }

    @Test
    void onlyALongRebalanceTakesReadinessDownAndOnlyDeathLiveness() {
        Kafka kafka = Kafka.shared();
        try (App app = App.on(kafka, Gated.class)
                .complete()
                .with("tributary.health.rebalance-grace=6s", "tributary.errors.on-failure=stop")
                .start()) {
            eventually(() -> assertThat(app.probes()).containsExactly(200, 200));
            app.bean(Gated.class).closed.set(true);
            app.factory().getKafkaStreams().addStreamThread();

            Waits.block(app.bean(Gated.class).held);
            Waits.steadily(Duration.ofSeconds(1), () -> assertThat(app.probes()).containsExactly(200, 200));
            assertThat(app.state()).isEqualTo(KafkaStreams.State.REBALANCING);
            eventually(() -> assertThat(app.probes()).containsExactly(200, 503));
            app.bean(Gated.class).letGo.countDown();
            eventually(() -> assertThat(app.probes()).containsExactly(200, 200));

            kafka.send(app.topic("in"), "k", "not a long");
            eventually(() -> assertThat(app.probes()).containsExactly(503, 503));
        }
    }

    /** Holds up the opening of a task, and so the rebalance. */
    static class Gated {

        final AtomicBoolean closed = new AtomicBoolean();
        final CountDownLatch held = new CountDownLatch(1);
        final CountDownLatch letGo = new CountDownLatch(1);

        @Bean
        @Scope("prototype")
        @StreamFunction(from = "${app}-in", to = "${app}-out")
        Function<Long, Long> step() {
            if (closed.get()) {
                held.countDown();
                Waits.block(letGo);
            }
            return value -> value;
        }
    }

    /** Holds up the restore after its first records. */
    public static class SlowRestore extends Interceptor {

        static final CountDownLatch STALLED = new CountDownLatch(1);
        static final CountDownLatch LET_GO = new CountDownLatch(1);
        private int polls;

        @Override
        protected void seen(ConsumerRecords<byte[], byte[]> records) {
            if (++polls == 2) {
                STALLED.countDown();
                Waits.block(LET_GO);
            }
        }
    }
}
