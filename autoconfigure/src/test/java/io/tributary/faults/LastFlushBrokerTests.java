package io.tributary.faults;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.command.CommandClient;
import io.tributary.command.CommandClients;
import io.tributary.command.CommandHandler;
import io.tributary.command.StatefulCommandFunction;
import io.tributary.testing.App;
import io.tributary.testing.Broker;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.streams.KafkaStreams;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

/** A cached state is first sent as its transaction commits, when Streams has already looked for failed sends. */
@Tag("long")
class LastFlushBrokerTests {

    @Test
    void aStateThatItsChangelogRefusesCommitsNothingAndIsNotAnswered() {
        Kafka kafka = Kafka.shared();
        try (App app = start(App.on(kafka, Beans.class), () -> {})) {
            assertThat(client(app).send("k", "small").join()).isEqualTo("small");
            ConfigResource changelog =
                    new ConfigResource(ConfigResource.Type.TOPIC, app.topic("notes.states-changelog"));
            kafka.cluster()
                    .await(kafka.cluster()
                            .admin()
                            .incrementalAlterConfigs(Map.of(
                                    changelog,
                                    List.of(new AlterConfigOp(
                                            new ConfigEntry("max.message.bytes", "1000"), AlterConfigOp.OpType.SET))))
                            .all());
            eventually(() -> assertThat(kafka.cluster()
                            .await(kafka.cluster()
                                    .admin()
                                    .describeConfigs(List.of(changelog))
                                    .all())
                            .get(changelog)
                            .get("max.message.bytes")
                            .value())
                    .isEqualTo("1000"));
            KafkaStreams streams = app.factory().getKafkaStreams();

            CompletableFuture<String> refused = client(app).send("k", "x".repeat(5_000));

            eventually(() -> assertThat(streams.state()).isEqualTo(KafkaStreams.State.ERROR));
            assertThat(refused).isNotCompleted();
            assertThat(kafka.await(app.topic("events"), 1)).map(Message::value).containsExactly("small");
        }
    }

    @Test
    void whatExpiresWhileTheBrokerHangsIsWrittenAgain() {
        Broker broker = new Broker();
        AtomicInteger runs = new AtomicInteger();
        try (Jvm process = broker.fork();
                Kafka kafka = new Kafka(broker.address());
                Logs failures = new Logs("org.apache.kafka.streams.processor.internals.RecordCollectorImpl");
                App app = start(
                        App.on(kafka, "expiring", Beans.class)
                                .with("tributary.client.timeout=80s")
                                .streams("producer.request.timeout.ms=2000", "producer.delivery.timeout.ms=3000"),
                        () -> {
                            if (runs.incrementAndGet() == 2) {
                                process.signal("STOP");
                            }
                        })) {
            assertThat(client(app).send("k", "a").join()).isEqualTo("a");

            CompletableFuture<String> second = client(app).send("k", "b");
            eventually(() ->
                    assertThat(failures.containing("record(s) for expiring-")).isNotEmpty());
            process.signal("CONT");

            assertThat(second.join()).isEqualTo("ab");
            assertThat(runs).hasValueGreaterThan(2);
            assertThat(kafka.await(app.topic("events"), 2)).map(Message::value).containsExactly("a", "b");
        }
    }

    private static App start(App app, Runnable duringCommand) {
        return app.guarantee("exactly_once_v2")
                .withBean(new During(duringCommand))
                .start();
    }

    private static CommandClient<String, String, String> client(App app) {
        return app.bean(CommandClients.class).client(app.topic("commands"), String.class, String.class, String.class);
    }

    record During(Runnable command) {}

    static class Beans {
        @Bean
        @CommandHandler(from = "${app}-commands", events = "${app}-events")
        StatefulCommandFunction<String, String, String, String, String> notes(During during) {
            return (key, note, context) -> {
                during.command().run();
                String all = context.state().orElse("") + note;
                context.setState(all);
                context.emit(key, note);
                return all;
            };
        }
    }
}
