package io.tributary.command;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.command.internal.ResponseStats;
import io.tributary.testing.App;
import io.tributary.testing.Broker;
import io.tributary.testing.Kafka;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.kafka.support.KafkaHeaders;

@Tag("long")
class ResponseTopicBrokerTests {

    private static final String[] QUICK = {
        "tributary.client.heartbeat-interval=300ms", "tributary.client.sweep-after=4s"
    };

    @Test
    void onlyADeadSiblingsTopicIsSweptAndALiveClientMakesItsOwnAgain() {
        Kafka kafka = Kafka.shared();
        String name = Kafka.unique("shop") + "-eu";
        String readyMade = "tributary.responses." + name + ".host.ready";
        kafka.create(1, readyMade);
        try (App server = App.on(kafka, Desk.class).start();
                App idle = App.on(kafka, name).with(QUICK).start();
                App sweeper = App.on(kafka, name).with(QUICK).start()) {
            List<String> similar = Stream.of(name.replace('-', '.'), name + "2")
                    .map(other -> leftBehindBy(kafka, other, server))
                    .toList();
            String live = call(kafka, idle, server);
            Uuid liveId = kafka.cluster().describe(List.of(live)).get(live).topicId();
            call(kafka, sweeper, server);
            String dead = leftBehindBy(kafka, name, server);

            eventually(() -> assertThat(kafka.topics()).doesNotContain(dead));
            assertThat(kafka.topics()).containsAll(similar).contains(readyMade);
            assertThat(kafka.cluster().describe(List.of(live)).get(live).topicId())
                    .isEqualTo(liveId);

            kafka.cluster()
                    .await(kafka.cluster().admin().deleteTopics(List.of(live)).all());
            eventually(() -> assertThat(kafka.cluster().describe(List.of(live)).values())
                    .singleElement()
                    .matches(topic -> !topic.topicId().equals(liveId)));
            assertThat(call(kafka, idle, server)).isEqualTo(live);
        }
    }

    @Test
    void withAutoCreationALongGoneTopicStaysGoneAndOneThatCameBackIsSwept() {
        try (Broker broker = new Broker("auto.create.topics.enable=true").start();
                Kafka kafka = new Kafka(broker.address())) {
            for (String guarantee : List.of("at_least_once", "exactly_once_v2")) {
                try (App server = App.on(kafka, Desk.class)
                                .guarantee(guarantee)
                                .with("tributary.responses.delivery-timeout=2s")
                                .start();
                        App client = App.on(kafka).with(QUICK).start()) {
                    String gone = "tributary.responses." + client.id() + ".host." + "0".repeat(32);
                    kafka.create(1, gone);
                    kafka.delete(gone);
                    kafka.send(server.topic("commands"), "k", Desk.ask("hello"), KafkaHeaders.REPLY_TOPIC, gone);
                    eventually(() -> assertThat(
                                    server.bean(ResponseStats.class).outcomes().get(ResponseStats.Outcome.EXPIRED))
                            .isOne());
                    assertThat(kafka.topics()).doesNotContain(gone);

                    try (Kafka racer = new Kafka(broker.address())) {
                        racer.send(gone, null, "a response that lost the race");
                    }
                    call(kafka, client, server);
                    eventually(() -> assertThat(kafka.topics()).doesNotContain(gone));
                }
            }
        }
    }

    @Test
    void aBrokerWithoutTransactionsIsNamedAtStartup() {
        try (Broker broker = new Broker("transaction.state.log.replication.factor=3").start();
                Kafka kafka = new Kafka(broker.address())) {
            assertThat(App.on(kafka, Desk.class).failure())
                    .contains(
                            "cannot run transactions: transaction.state.log.replication.factor is 3",
                            "transaction.state.log.min.isr",
                            "processing.guarantee=at_least_once");
        }
    }

    private static String leftBehindBy(Kafka kafka, String application, App server) {
        try (App app = App.on(kafka, application)
                .with("tributary.client.delete-on-stop=false")
                .start()) {
            return call(kafka, app, server);
        }
    }

    /** Makes a call, and gives the topic that it was answered on. */
    private static String call(Kafka kafka, App client, App server) {
        String key = Kafka.unique("key");
        assertThat(Desk.answer(Desk.client(client, server).send(key, new Desk.Ask("hello"))))
                .isEqualTo("hello");
        return kafka.read(server.topic("commands")).stream()
                .filter(command -> command.key().equals(key))
                .findFirst()
                .orElseThrow()
                .header(KafkaHeaders.REPLY_TOPIC);
    }
}
