package io.tributary.autoconfigure;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.aggregate.Trades;
import io.tributary.command.CommandNotSentException;
import io.tributary.command.Desk;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetters;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Broker;
import io.tributary.testing.Kafka;
import io.tributary.testing.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;

/** A broker with SASL and ACLs, which grants exactly the rows of the table in the manual. */
class SecuredBrokerTests {

    private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    @Test
    void everyClientUsesTheSettingsAndNeedsOnlyTheDocumentedRights() throws IOException {
        try (Broker broker = new Broker(
                                "listener.security.protocol.map=CLIENT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
                                "sasl.enabled.mechanisms=PLAIN",
                                "sasl.mechanism.inter.broker.protocol=PLAIN",
                                "listener.name.client.plain.sasl.jaas.config=" + PLAIN
                                        + "username=admin password=pw user_admin=pw user_server=pw user_client=pw user_guest=pw;",
                                "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                                "super.users=User:admin;User:ANONYMOUS")
                        .start();
                Kafka kafka = new Kafka(Map.of(
                        "bootstrap.servers",
                        broker.address(),
                        "security.protocol",
                        "SASL_PLAINTEXT",
                        "sasl.mechanism",
                        "PLAIN",
                        "sasl.jaas.config",
                        PLAIN + "username=admin password=pw;"));
                App server = as("server", App.on(kafka, "t", Shop.class, Trades.class, Desk.class))
                        .with(
                                "tributary.joins.with-customer.wait-for=1m",
                                "tributary.errors.replay=true",
                                "tributary.aggregates.account-totals.pipeline=totals");
                App client = as("client", App.on(kafka));
                App guest = as("guest", App.on(kafka))
                        .with(
                                "tributary.client.response-topic=tributary.responses.ready",
                                "tributary.create-topics=none")) {
            Map<String, List<String>> names = Map.of(
                    "each source and table topic",
                            List.of("t-orders", "t-trades", "t-commands", "t-customers", "t-products"),
                    "each output, events and states topic", List.of("t-enriched", "t-totals", "t-events"),
                    "each command topic", List.of("t-commands"),
                    "the ready-made response topic", List.of("tributary.responses.ready"));
            kafka.create(
                    2, names.values().stream().flatMap(List::stream).distinct().toArray(String[]::new));
            assertThat(server.failure()).contains("cannot describe or create the topics", "Describe");
            List<AclBinding> rights = documentedRights(names);
            kafka.cluster().await(kafka.cluster().admin().createAcls(rights).all());
            eventually(() -> assertThat(kafka.cluster()
                            .await(kafka.cluster()
                                    .admin()
                                    .describeAcls(AclBindingFilter.ANY)
                                    .values()))
                    .containsAll(rights));

            server.start();
            kafka.send("t-orders", "o1", Shop.order("c1"));
            kafka.send("t-orders", "o2", "broken");
            kafka.send("t-customers", "c1", Shop.ADA);
            kafka.send("t-trades", "t1", Trades.trade("a", 1));
            server.bean(GlobalTables.class)
                    .table("t-customers", String.class, Shop.Customer.class)
                    .awaitCurrent(Duration.ofSeconds(30));
            Stream.of(client, guest)
                    .forEach(app -> assertThat(
                                    Desk.answer(Desk.client(app.start(), server).send("k", new Desk.Ask("hello"))))
                            .isEqualTo("hello"));
            Stream.of("t-enriched", "t-totals", "server.dead-letters").forEach(topic -> kafka.await(topic, 1));
            assertThat(server.bean(DeadLetters.class).discard(DeadLetterQuery.all()))
                    .isOne();
            assertThat(kafka.rows("server.tributary-plan")).containsKey("plan");
            assertThat(server.bean(StreamsStatus.class).condition()).isEqualTo(StreamsStatus.Condition.RUNNING);

            client.close();
            eventually(() ->
                    assertThat(kafka.topics()).noneMatch(topic -> topic.startsWith("tributary.responses.client.")));
            try (App unentitled = as("guest", App.on(kafka)).start()) {
                assertThat(Desk.failure(Desk.client(unentitled, server).send("k", new Desk.Ask("hello"))))
                        .isInstanceOf(CommandNotSentException.class)
                        .hasMessageContaining("tributary.client.response-topic");
            }
            assertThat(as("stranger", App.on(kafka, Shop.class)).failure())
                    .contains("Authentication failed", "security settings under spring.kafka");
        }
    }

    private static App as(String user, App app) {
        return app.with(
                "spring.application.name=" + user,
                "tributary.create-topics=own",
                "spring.kafka.security.protocol=SASL_PLAINTEXT",
                "spring.kafka.properties.sasl.mechanism=PLAIN",
                "spring.kafka.properties.sasl.jaas.config=" + PLAIN + "username=" + user + " password=pw;");
    }

    private static List<AclBinding> documentedRights(Map<String, List<String>> names) throws IOException {
        Map<String, List<String>> users = Map.of(
                "Server",
                List.of("server"),
                "Client",
                List.of("client", "guest"),
                "Client, generated topic",
                List.of("client"),
                "Client, ready-made topic",
                List.of("guest"));
        List<AclBinding> rights = new ArrayList<>();
        for (String line : Files.readAllLines(Path.of("../docs/production.md"))) {
            String[] cells = line.split(" *\\| *", -1);
            for (String user : cells.length == 6 ? users.getOrDefault(cells[1], List.of()) : List.<String>of()) {
                boolean prefixed = cells[3].endsWith("*`");
                for (String name : names.getOrDefault(
                        cells[3], List.of(cells[3].replaceAll("[`*]", "").replace("<app>", user)))) {
                    ResourcePattern resource = new ResourcePattern(
                            ResourceType.fromString(cells[2].replace(' ', '_')),
                            name,
                            prefixed ? PatternType.PREFIXED : PatternType.LITERAL);
                    for (String operation : cells[4].split(", ", -1)) {
                        rights.add(new AclBinding(
                                resource,
                                new AccessControlEntry(
                                        "User:" + user,
                                        "*",
                                        AclOperation.fromString(operation),
                                        AclPermissionType.ALLOW)));
                    }
                }
            }
        }
        assertThat(rights).isNotEmpty();
        return rights;
    }
}
