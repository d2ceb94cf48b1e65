package io.tributary.deploy;

import static io.tributary.shape.Beans.row;
import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tributary.command.Bank;
import io.tributary.shape.Beans;
import io.tributary.testing.App;
import io.tributary.testing.Broker;
import io.tributary.testing.Kafka;
import io.tributary.testing.ManagedService;
import io.tributary.topology.Steps;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Clusters that limit which topics can be created. */
@Tag("faults")
class TopicsBrokerTests {

    private static final String[] STEPS = {
        "split from=${app}-in follow=true new-key-mapper=keyAndGroup",
        "labelled after=split follow=true to=${app}-out",
        "sums from=${app}-in to=${app}-sums pipeline=apart"
    };

    @ParameterizedTest
    @EnumSource
    void tuningThatIsRefusedStopsNothing(ManagedService service) {
        try (Broker broker = service.start();
                Kafka kafka = new Kafka(broker.address());
                App app = place(App.on(kafka, Beans.class, Bank.class)).streams("topic.segment.ms=1000")) {
            assertThatThrownBy(() -> kafka.cluster()
                            .await(kafka.cluster()
                                    .admin()
                                    .createTopics(List.of(new NewTopic("tuned", 1, (short) 1)
                                            .configs(Map.of("segment.bytes", "16777216"))))
                                    .all()))
                    .isInstanceOf(PolicyViolationException.class);
            work(kafka, app);
        }
    }

    @Test
    void theUsersSizeOfSegmentsWins() {
        Kafka kafka = Kafka.shared();
        try (App app = place(App.on(kafka, Beans.class, Bank.class)).streams("topic.segment.bytes=104857600")) {
            work(kafka, app);
            assertThat(kafka.cluster().configuration(ConfigResource.Type.TOPIC, app.topic("sums.waiting-changelog")))
                    .containsEntry("segment.bytes", "104857600");
        }
    }

    @Test
    void theListedTopicsAreThoseThatWouldBeCreatedAndAreEnough() {
        Kafka kafka = Kafka.shared();
        try (App creating = place(App.on(kafka, Beans.class, Bank.class));
                App given = place(App.on(kafka, Beans.class, Bank.class))
                        .with(
                                "tributary.create-topics=none",
                                "tributary.client.response-topic=tributary.responses.${app}")) {
            work(kafka, creating);
            List<NewTopic> listed = listed(creating.id());
            assertThat(topicsOf(kafka, creating))
                    .containsExactlyInAnyOrderElementsOf(
                            listed.stream().map(NewTopic::name).toList());
            for (NewTopic topic : listed) {
                assertThat(kafka.cluster()
                                .describe(List.of(topic.name()))
                                .get(topic.name())
                                .partitions())
                        .as(topic.name())
                        .hasSize(topic.numPartitions());
                assertThat(kafka.cluster().configuration(ConfigResource.Type.TOPIC, topic.name()))
                        .as(topic.name())
                        .containsAllEntriesOf(topic.configs());
            }

            kafka.cluster().create(listed(given.id()));
            kafka.create(1, "tributary.responses." + given.id());
            work(kafka, given);
            assertThat(topicsOf(kafka, given)).hasSameSizeAs(listed);
        }
    }

    @Test
    void anApplicationThatMayNotCreateTheTopicForNotesRunsWithoutIt() {
        Kafka kafka = Kafka.shared();
        String id = Kafka.unique("bare");
        kafka.create(1, id + "-in", id + "-out", id + ".dead-letters");
        int sent = 0;
        for (String pipeline : List.of("", " pipeline=apart", "")) {
            try (App app = Beans.placing(App.on(kafka, id, Beans.class), "copy from=${app}-in to=${app}-out" + pipeline)
                    .with("tributary.create-topics=none")
                    .start()) {
                kafka.send(app.topic("in"), "k", row("g", sent));
                kafka.await(app.topic("out"), ++sent);
            }
        }
        assertThat(kafka.topics()).doesNotContain(id + ".tributary-plan");
    }

    private static List<NewTopic> listed(String id) {
        try (App offline = place(App.offline(id, Beans.class, Bank.class))) {
            return offline.start().bean(Steps.class).topics(topic -> 2);
        }
    }

    private static List<String> topicsOf(Kafka kafka, App app) {
        return kafka.topics().stream()
                .filter(topic -> topic.matches(app.id() + "[.-].*"))
                .toList();
    }

    private static App place(App app) {
        return Beans.placing(app, STEPS)
                .with(
                        "tributary.errors.max-outage=10m",
                        "tributary.errors.replay=true",
                        "tributary.topics.${app}-in.kind=rows",
                        "tributary.topics.${app}-in.partitions=3");
    }

    private static void work(Kafka kafka, App app) {
        app.start();
        kafka.send(app.topic("labels"), "g", row("label", 0));
        kafka.send(app.topic("in"), "k", row("g", 5));
        eventually(() -> assertThat(kafka.rows(app.topic("out"))).containsValue(row("label", 5)));
        kafka.await(app.topic("sums"), 1);
        assertThat(Bank.client(app, app.id()).send("a", new Bank.Deposit(3)).join())
                .isEqualTo(new Bank.Account(3));
    }
}
