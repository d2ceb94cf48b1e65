package io.tributary.command;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.App;
import io.tributary.testing.BothGuarantees;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.springframework.kafka.support.KafkaHeaders;

class MappingBrokerTests {

    private final Kafka kafka = Kafka.shared();
    private final String mappings = Kafka.unique("mappings");
    private final String shared = Kafka.unique("shared");
    private final String[] routing = {
        "tributary.responses.routing=mapping",
        "tributary.responses.mapping-topic=" + mappings,
        "tributary.responses.shared-topic=" + shared
    };

    @BothGuarantees
    void aResponseReachesItsCallerWhicheverSideComesFirstAndWhateverAClockSays(String guarantee) {
        try (App server = App.on(kafka, Desk.class)
                        .guarantee(guarantee)
                        .with(routing)
                        .start();
                App app = App.on(kafka).with(routing).start();
                App other = App.on(kafka).with(routing).start()) {
            CommandClient<String, Desk.Ask, Desk.Told> client = Desk.client(app, server);
            assertThat(Desk.answer(client.send(
                            "k", new Desk.Ask("hello"), SendOptions.defaults().withId("known"))))
                    .isEqualTo("hello");
            assertThat(Desk.answer(Desk.client(other, server).await("known", Duration.ofSeconds(60))))
                    .isEqualTo("hello");
            assertThat(kafka.read(server.topic("commands")))
                    .allMatch(command -> command.header(KafkaHeaders.REPLY_TOPIC) == null);

            assertThat(Desk.failure(client.send(
                            "another key",
                            new Desk.Ask("reject"),
                            SendOptions.defaults().withId("known"))))
                    .isInstanceOf(CommandRejectedException.class);

            kafka.create(1, app.topic("slow"));
            CommandClient<String, Desk.Ask, Desk.Told> slow = app.bean(CommandClients.class)
                    .client(app.topic("slow"), String.class, Desk.Ask.class, Desk.Told.class);
            CompletableFuture<Desk.Told> mappingFirst =
                    slow.send("k", new Desk.Ask("a"), SendOptions.defaults().withId("a"));
            kafka.send(shared, "b", Desk.ask("early"));
            eventually(() -> assertThat(kafka.read(mappings)).hasSize(4));
            for (int partition = 0; partition < 2; partition++) {
                kafka.send(new ProducerRecord<>(
                        mappings,
                        partition,
                        System.currentTimeMillis() + 1_800_000,
                        Message.bytes("fast"),
                        Message.bytes("tributary.responses.fast")));
            }
            assertThat(Desk.answer(client.send("k", new Desk.Ask("in between"))))
                    .isEqualTo("in between");

            kafka.send(shared, "a", Desk.ask("late"));
            assertThat(Desk.answer(mappingFirst)).isEqualTo("late");
            assertThat(Desk.answer(slow.send(
                            "k", new Desk.Ask("b"), SendOptions.defaults().withId("b"))))
                    .isEqualTo("early");
        }
    }

    @Test
    void theTwoTopicsNeedTheSamePartitionCount() {
        App app = App.on(kafka, Desk.class)
                .with(routing)
                .with("tributary.topics." + mappings + ".partitions=3", "tributary.topics[${app}.outbox].partitions=1");
        assertThat(app.failure()).contains("'" + mappings + "' has 3 partitions", "has 2", "same number of partitions");
    }
}
