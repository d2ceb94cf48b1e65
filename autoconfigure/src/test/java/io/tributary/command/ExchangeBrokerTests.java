package io.tributary.command;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.internal.Types;
import io.tributary.testing.App;
import io.tributary.testing.BothGuarantees;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import io.tributary.testing.Scratch;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.requestreply.ReplyingKafkaTemplate;
import org.springframework.kafka.support.TopicPartitionOffset;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.util.ClassUtils;

class ExchangeBrokerTests {

    private final Kafka kafka = Kafka.shared();

    @BothGuarantees
    void threeClientsAndTwoServersExchangeTenThousandCommands(String guarantee) {
        String name = Kafka.unique("web");
        try (App one = App.on(kafka, Desk.class).guarantee(guarantee).start();
                App two =
                        App.on(kafka, one.id(), Desk.class).guarantee(guarantee).start();
                App a = App.on(kafka, name).start();
                App b = App.on(kafka, name).start();
                App c = App.on(kafka, name).start()) {
            List<CommandClient<String, Desk.Ask, Desk.Told>> clients =
                    Stream.of(a, b, c).map(client -> Desk.client(client, one)).toList();
            clients.forEach(client -> assertThat(Desk.answer(client.send("first", new Desk.Ask("first"))))
                    .isEqualTo("first"));
            Stream.of(one, two)
                    .forEach(server -> eventually(
                            () -> assertThat(server.factory().getKafkaStreams().metadataForLocalThreads())
                                    .allMatch(thread -> thread.activeTasks().size() == 1)));

            SendOptions patient = SendOptions.defaults().withTimeout(Duration.ofSeconds(90));
            List<CompletableFuture<Desk.Told>> calls = IntStream.range(0, 10_000)
                    .mapToObj(index ->
                            clients.get(index % 3).send("k" + index, new Desk.Ask(index % 3 + "/" + index), patient))
                    .toList();
            IntStream.range(0, 10_000)
                    .forEach(index -> assertThat(Desk.answer(calls.get(index))).isEqualTo(index % 3 + "/" + index));

            List<String> topics = kafka.topics().stream()
                    .filter(topic -> topic.startsWith("tributary.responses." + name + "."))
                    .toList();
            assertThat(topics.stream()
                            .map(topic -> kafka.read(topic).stream()
                                    .filter(response -> response.value() != null)
                                    .map(response -> response.json()
                                            .get("text")
                                            .asString()
                                            .substring(0, 1))
                                    .filter(owner -> !owner.equals("f"))
                                    .distinct()
                                    .toList()))
                    .containsExactlyInAnyOrder(List.of("0"), List.of("1"), List.of("2"));
            assertThat(Stream.of(one, two))
                    .allMatch(server -> server.bean(Desk.class).calls.get() > 1_000);
            assertThat(a.factory().getKafkaStreams()).isNull();

            Stream.of(a, b, c).forEach(App::close);
            eventually(() -> assertThat(kafka.topics()).doesNotContainAnyElementsOf(topics));
        }
    }

    @BothGuarantees
    void aRepeatFromAnotherInstanceHasOneEffectAndAnEqualAnswerAlsoAfterARestart(String guarantee) {
        try (App server = App.on(kafka, Desk.class).guarantee(guarantee).start();
                App a = App.on(kafka).start();
                App b = App.on(kafka).start()) {
            SendOptions once = SendOptions.defaults().withId("once");
            Desk.answer(Desk.client(a, server).send("other", new Desk.Ask("counts a call"), once));
            Desk.Told first = Desk.client(a, server)
                    .send("k", new Desk.Ask("hello"), once)
                    .join();
            assertThat(Desk.client(b, server)
                            .send("k", new Desk.Ask("hello"), once)
                            .join())
                    .isEqualTo(first);

            server.close();
            server.with("spring.kafka.streams.state-dir=" + Scratch.directory()).start();
            assertThat(Desk.client(b, server)
                            .send("k", new Desk.Ask("hello"), once)
                            .join())
                    .isEqualTo(first);
            kafka.await(server.topic("events"), 2);
        }
    }

    @Test
    void underAtLeastOnceTheSameOffsetIsHandledAgain() {
        try (App server = App.on(kafka, Desk.class)
                .guarantee("at_least_once")
                .with("tributary.topics.${app}-commands.partitions=1")
                .start()) {
            kafka.send(server.topic("commands"), "k", Desk.ask("hello"), CommandHeaders.COMMAND_ID, "id");
            kafka.await(server.topic("events"), 1);
            server.close();
            kafka.cluster()
                    .await(kafka.cluster()
                            .admin()
                            .alterConsumerGroupOffsets(
                                    server.id(),
                                    Map.of(new TopicPartition(server.topic("commands"), 0), new OffsetAndMetadata(0)))
                            .all());

            server.start();
            kafka.await(server.topic("events"), 2);
        }
    }

    @BothGuarantees
    void stockSpringKafkaCallsAHandlerAndAnswersAClient(String guarantee) throws Exception {
        try (App app = App.on(kafka, Desk.class, StockListener.class)
                .guarantee(guarantee)
                .with("tributary.responses.allowed-topics=tributary.responses.*,${app}-replies")) {
            kafka.create(2, app.topic("replies"), app.topic("stock"));
            app.with("spring.kafka.consumer.auto-offset-reset=earliest").start();
            ContainerProperties replies =
                    new ContainerProperties(new TopicPartitionOffset(app.topic("replies"), 1, 0L));
            ProducerFactory<String, String> producers = Types.checked(app.bean(ProducerFactory.class));
            ConsumerFactory<String, String> consumers = Types.checked(app.bean(ConsumerFactory.class));
            replies.setAckMode(ContainerProperties.AckMode.MANUAL);
            ReplyingKafkaTemplate<String, String, String> template =
                    new ReplyingKafkaTemplate<>(producers, new KafkaMessageListenerContainer<>(consumers, replies));
            template.start();
            try {
                assertThat(template.sendAndReceive(
                                        new ProducerRecord<>(app.topic("commands"), "k", Desk.ask("hello")),
                                        Duration.ofSeconds(60))
                                .get()
                                .value())
                        .contains("\"hello\"");
            } finally {
                template.stop();
            }

            CommandClient<String, String, String> client =
                    app.bean(CommandClients.class).client(app.topic("stock"), String.class, String.class, String.class);
            assertThat(client.send("k", "ping").get()).isEqualTo("ping!");
        }
    }

    @BothGuarantees
    void aClientNeedsNoKafkaStreams(String guarantee) {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.matches(".*(kafka-streams|rocksdb|brave|tracing)[^/]*\\.jar"))
                .collect(Collectors.joining(File.pathSeparator));
        try (App server = App.on(kafka, Desk.class).guarantee(guarantee).start();
                Jvm client = new Jvm(
                        "client",
                        classPath,
                        List.of("-XX:TieredStopAtLevel=1"),
                        PlainClient.class.getName(),
                        List.of(kafka.address(), server.topic("commands")))) {
            client.awaitOutput("Streams present: false; answer: {\"text\":\"hello\",\"call\":1}");
        }
    }

    static class StockListener {
        @KafkaListener(topics = "${app}-stock", groupId = "${app}-stock")
        @SendTo
        String answer(String question) {
            return question + "!";
        }
    }

    @EnableAutoConfiguration
    static class PlainClient {
        public static void main(String[] arguments) {
            try (ConfigurableApplicationContext context = SpringApplication.run(
                    PlainClient.class,
                    "--spring.main.web-application-type=none",
                    "--spring.kafka.bootstrap-servers=" + arguments[0])) {
                String answer = context.getBean(CommandClients.class)
                        .client(arguments[1], String.class, String.class, String.class)
                        .send("k", "{\"text\":\"hello\"}")
                        .join();
                System.out.println("Streams present: "
                        + ClassUtils.isPresent("org.apache.kafka.streams.KafkaStreams", null) + "; answer: " + answer);
            }
        }
    }
}
