package io.tributary.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.function.StreamFunction;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.BothGuarantees;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.processor.api.Record;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

class BadRecordBrokerTests {

    private final Kafka kafka = Kafka.shared();

    @Test
    void aTimestampThatTheTopicWouldRefuseIsUnwritable() {
        try (App app = App.on(kafka, Restamping.class).start()) {
            kafka.send(app.topic("in"), "tomorrow", "P1D");
            kafka.send(app.topic("in"), "soon", "PT1M");

            assertThat(kafka.await(app.deadLetters(), 1))
                    .extracting(Message::key, Message::reason)
                    .containsExactly(tuple("tomorrow", "unwritable-output"));
            kafka.await(app.topic("out"), 1);
        }
    }

    static class Restamping {
        @Bean
        @StreamFunction(from = "${app}-in", to = "${app}-out")
        Function<Record<String, String>, Record<String, String>> restamp() {
            return record -> record.withTimestamp(
                    record.timestamp() + Duration.parse(record.value()).toMillis());
        }
    }

    @BothGuarantees
    void eachBadRecordEndsAloneAndTheRestFlows(String guarantee) {
        try (App app = App.on(kafka, Shop.class).guarantee(guarantee)) {
            kafka.create(app.topic("enriched"), Map.of("cleanup.policy", "compact"));
            app.start();
            kafka.send(app.topic("customers"), "c1", Shop.ADA);
            app.bean(GlobalTables.class)
                    .table(app.topic("customers"), String.class, Shop.Customer.class)
                    .awaitCurrent(Duration.ofSeconds(30));

            String orders = app.topic("orders");
            kafka.send(orders, "huge", "{" + "x".repeat(1_048_300));
            kafka.send(orders, "deep", "{\"extra\":" + "[".repeat(10_000) + "]".repeat(10_000) + "}");
            kafka.send(orders, "foreign", Shop.order("c1"), "__TypeId__", "java.lang.ProcessBuilder");
            for (String note : List.of("throw", "cast", "grow", "fine")) {
                kafka.send(orders, note, Shop.order("c1", note));
            }
            kafka.send(orders, null, Shop.order("c1"));

            assertThat(kafka.await(app.deadLetters(), 6))
                    .extracting(
                            Message::key,
                            Message::reason,
                            letter -> letter.header(DeadLetterHeaders.TRUNCATED),
                            letter -> letter.value() != null)
                    .containsExactlyInAnyOrder(
                            tuple("huge", "unreadable-record", "stacktrace,value", false),
                            tuple("deep", "unreadable-record", null, true),
                            tuple("throw", "step-failed", null, true),
                            tuple("cast", "step-failed", null, true),
                            tuple("grow", "unwritable-output", null, true),
                            tuple(null, "unwritable-output", null, true));
            assertThat(kafka.await(app.topic("enriched"), 2))
                    .extracting(Message::key, result -> result.header("__TypeId__"))
                    .containsExactlyInAnyOrder(tuple("foreign", null), tuple("fine", null));
            assertThat(app.state()).isEqualTo(KafkaStreams.State.RUNNING);
        }
    }
}
