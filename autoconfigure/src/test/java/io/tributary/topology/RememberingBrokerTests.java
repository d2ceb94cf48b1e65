package io.tributary.topology;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.function.StreamFunction;
import io.tributary.testing.App;
import io.tributary.testing.Broker;
import io.tributary.testing.Kafka;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

/** A step begins and stops to remember what its rows produce. */
@Tag("long")
class RememberingBrokerTests {

    private static final String ROWS = "tributary.topics.${app}-orders.kind=rows";

    @Test
    void rowsCountedBeforeAreReplacedAndRememberingCannotSilentlyEnd() {
        Kafka kafka = Kafka.shared();
        try (App app = App.on(kafka, Lines.class).start()) {
            kafka.send(app.topic("orders"), "o1", "[{\"id\":\"a\",\"amount\":5},{\"id\":\"b\",\"amount\":3}]");
            awaitTotal(kafka, app, "8");
            app.close();

            app.with(ROWS).start();
            kafka.send(app.topic("orders"), "o1", "[{\"id\":\"a\",\"amount\":6},{\"id\":\"b\",\"amount\":3}]");
            awaitTotal(kafka, app, "9");
            app.close();

            app.guarantee("at_least_once").start();
            kafka.send(app.topic("orders"), "o1", "[{\"id\":\"b\",\"amount\":3}]");
            awaitTotal(kafka, app, "3");
            app.close();

            assertThat(app.with("tributary.functions.lines.on-delete=drop").failure())
                    .contains("has counted rows as [lines]");
        }
    }

    @Test
    void withoutTheRightToAChangelogOrWithoutTransactionsItGoesOnAsBefore() {
        try (Broker broker = new Broker(
                                "transaction.state.log.replication.factor=3",
                                "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                                "allow.everyone.if.no.acl.found=true")
                        .start();
                Kafka kafka = new Kafka(Map.of("bootstrap.servers", broker.address()))) {
            AclBinding denied = new AclBinding(
                    new ResourcePattern(ResourceType.TOPIC, "denied-lines.", PatternType.PREFIXED),
                    new AccessControlEntry("User:ANONYMOUS", "*", AclOperation.ALL, AclPermissionType.DENY));
            kafka.cluster()
                    .await(kafka.cluster().admin().createAcls(List.of(denied)).all());
            eventually(() -> assertThat(kafka.cluster()
                            .await(kafka.cluster()
                                    .admin()
                                    .describeAcls(AclBindingFilter.ANY)
                                    .values()))
                    .contains(denied));

            Map.of("denied", "cannot be created", "allowed", "does not run transactions")
                    .forEach((id, cause) -> {
                        try (Logs logs = new Logs("io.tributary.streams");
                                App app = App.on(kafka, id, Lines.class)
                                        .with(
                                                ROWS,
                                                "tributary.aggregates.total.enabled=false",
                                                "tributary.functions.lines.to=${app}-lines")
                                        .start()) {
                            kafka.send(app.topic("orders"), "o1", "[{\"id\":\"a\",\"amount\":5}]");

                            assertThat(kafka.await(app.topic("lines"), 1))
                                    .extracting(Message::key)
                                    .containsExactly("a");
                            assertThat(logs.containing("cannot remember"))
                                    .singleElement()
                                    .asString()
                                    .contains(cause);
                        }
                    });
        }
    }

    private static void awaitTotal(Kafka kafka, App app, String total) {
        eventually(() -> assertThat(kafka.read(app.topic("total")))
                .last()
                .extracting(Message::value)
                .isEqualTo(total));
    }

    record Line(String id, BigDecimal amount) {}

    static class Lines {
        @Bean
        @StreamFunction(from = "${app}-orders", flatten = true, newKey = "id")
        Function<List<Line>, List<Line>> lines() {
            return lines -> lines;
        }

        @Bean
        KeyValueMapper<String, Line, String> all() {
            return (key, line) -> "all";
        }

        @Bean
        @TableAggregate(after = "lines", groupMapper = "all", to = "${app}-total")
        TableAggregator<String, Line, BigDecimal> total() {
            return TableAggregators.sum(Line::amount);
        }
    }
}
