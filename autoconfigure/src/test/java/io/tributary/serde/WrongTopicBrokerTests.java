package io.tributary.serde;

import static io.tributary.testing.Json.json;
import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.kafka.support.KafkaHeaders;

/** Changes in a database that its topic cannot express. */
@Tag("faults")
class WrongTopicBrokerTests {

    private final Kafka kafka = Kafka.shared();
    private final String id = Kafka.unique("wrong");
    private final String topic = id + "-sales";

    @Test
    void aTruncateShowsInTheHealthOfEveryInstanceUntilTheTopicIsNew() throws Exception {
        kafka.create(2, topic);
        try (App one = app().start();
                App other = app().start()) {
            send("int32", 1, 10);
            kafka.send(topic, null, json("{'op':'t','source':{'connector':'postgresql'}}"));
            for (App app : List.of(one, other)) {
                eventually(() -> assertThat(health(app)).contains("wrongUntilCapturedAnew", topic, "truncated"));
                eventually(() -> assertThat(app.probes()).containsExactly(200, 200));
            }
        }
        try (App later = app().start()) {
            assertThat(health(later)).contains("truncated");
        }
        kafka.delete(topic);
        try (App anew = app().with(
                        "tributary.dropped-steps=total",
                        "tributary.aggregates.total.state-name=anew",
                        "tributary.aggregates.total.pipeline=anew")
                .start()) {
            assertThat(health(anew)).contains("condition").doesNotContain("truncated");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aKeyThatGrowsAcrossARestartIsFollowedOrStopped(int partitions) throws Exception {
        kafka.create(partitions, topic);
        try (App app = app().start()) {
            send("int32", 1, 10);
            send("int32", 2, 20);
            awaitTotal("30");
        }
        kafka.delete(id + ".tributary-plan"); // as after the second release
        try (App app = app().start()) {
            send("int64", 1, 15);
            if (partitions == 1) {
                awaitTotal("35");
                assertThat(health(app)).doesNotContain("wrong");
            } else {
                assertThat(kafka.await(app.deadLetters(), 1).get(0).header(KafkaHeaders.DLT_EXCEPTION_MESSAGE))
                        .contains("key.converter.schemas.enable=false");
                assertThat(health(app)).contains("wrongUntilCapturedAnew", "schema in its keys");
                awaitTotal("30");
            }
        }
    }

    private void awaitTotal(String total) {
        eventually(() -> assertThat(kafka.rows(id + "-totals")).isEqualTo(Map.of("a", total)));
    }

    private void send(String type, int key, int total) {
        kafka.send(
                topic,
                json("{'schema':{'type':'struct','fields':[{'type':'%s','field':'id'}]},'payload':{'id':%d}}"
                        .formatted(type, key)),
                json("{'shop':'a','total':" + total + "}"));
    }

    private static String health(App app) throws Exception {
        return app.get("/actuator/health").body();
    }

    private App app() {
        return App.on(kafka, id, CapturedTablesTests.Sales.class)
                .complete()
                .with(
                        "sales=" + topic,
                        "totals=" + id + "-totals",
                        "tributary.topics." + topic + ".format=debezium",
                        "management.endpoint.health.show-details=always");
    }
}
