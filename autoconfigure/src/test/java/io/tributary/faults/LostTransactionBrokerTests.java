package io.tributary.faults;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.command.CommandHeaders;
import io.tributary.command.Desk;
import io.tributary.function.StreamFunction;
import io.tributary.kafka.internal.ForwardingClients;
import io.tributary.kafka.internal.PlainClients;
import io.tributary.shape.Beans;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.config.StreamsBuilderFactoryBeanConfigurer;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.test.util.ReflectionTestUtils;

/** What a broker answers when a transaction has timed out during a change of coordinator. */
@Tag("long")
class LostTransactionBrokerTests {
    private final Kafka kafka = Kafka.shared();
    private final AtomicBoolean struck = new AtomicBoolean();

    @ParameterizedTest
    @ValueSource(strings = {"commit", "later commit", "send", "callback", "server", "server, but done", "timeout"})
    void theWorkIsDoneAgainAndCommittedOnce(String where) {
        try (App app = App.on(kafka, Beans.class)
                .guarantee("exactly_once_v2")
                .withBean(failingAt(where))
                .start()) {
            kafka.send(app.topic("in"), "k", "first");
            kafka.await(app.topic("out"), 1);
            kafka.send(app.topic("in"), "k", "second");

            assertThat(kafka.await(app.topic("out"), 2))
                    .extracting(Message::value)
                    .containsExactly("first!", "second!");
            assertThat(struck).isTrue();
            app.awaitRunning();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"commit", "callback", "expiry", "server, but done", "timeout"})
    void aCommandGetsTheResponseOfTheRunThatHasCommitted(String where) {
        String replies = Kafka.unique("tributary.responses.lost");
        kafka.create(1, replies);
        try (App app = App.on(kafka, Desk.class)
                .guarantee("exactly_once_v2")
                .withBean(failingAt(where))
                .start()) {
            kafka.send(
                    app.topic("commands"),
                    "k",
                    Desk.ask("hello"),
                    KafkaHeaders.REPLY_TOPIC,
                    replies,
                    CommandHeaders.COMMAND_ID,
                    "id");

            eventually(() -> assertThat(kafka.read(replies)).isNotEmpty());
            kafka.await(app.topic("events"), 1);
            assertThat(kafka.read(replies))
                    .map(response -> response.json().get("call").asInt())
                    .containsOnly(app.bean(Desk.class).calls.get());
            assertThat(struck).isTrue();
        }
    }

    private StreamsBuilderFactoryBeanConfigurer failingAt(String where) {
        return factory -> factory.setClientSupplier(new ForwardingClients(new PlainClients()) {
            @Override
            public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
                return new Failing(config, at -> at.equals(where) && !struck.getAndSet(true));
            }
        });
    }

    static class Beans {
        @Bean
        @StreamFunction(from = "${app}-in", to = "${app}-out")
        Function<String, String> stressed() {
            return word -> word + "!";
        }
    }

    private static final class Failing extends KafkaProducer<byte[], byte[]> {
        private final Predicate<String> failsAt;
        private volatile Callback lastSend;

        Failing(Map<String, Object> config, Predicate<String> failsAt) {
            super(config, new ByteArraySerializer(), new ByteArraySerializer());
            this.failsAt = failsAt;
        }

        @Override
        public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, Callback callback) {
            if (failsAt.test("send")) {
                throw new KafkaException("in an error state", new TransactionAbortableException("ended"));
            }
            lastSend = callback;
            return super.send(
                    record,
                    (written, ex) -> callback.onCompletion(
                            written, failsAt.test("callback") ? new InvalidTxnStateException("ended") : ex));
        }

        @Override
        public void sendOffsetsToTransaction(
                Map<TopicPartition, OffsetAndMetadata> offsets,
                org.apache.kafka.clients.consumer.ConsumerGroupMetadata group) {
            if (failsAt.test("expiry")) {
                lastSend.onCompletion(null, new org.apache.kafka.common.errors.TimeoutException("expired"));
                throw new KafkaException("in an error state", new KafkaException("not acknowledged"));
            }
            super.sendOffsetsToTransaction(offsets, group);
        }

        @Override
        public void commitTransaction() {
            if (failsAt.test("commit")) {
                throw new InvalidTxnStateException("ended");
            }
            if (failsAt.test("later commit")) {
                throw new KafkaException("in an error state", new InvalidPidMappingException("forgotten"));
            }
            KafkaException servers = new KafkaException("Unhandled error in EndTxnResponse: "
                    + "The server experienced an unexpected error when processing the request.");
            if (failsAt.test("server")) {
                throw servers;
            }
            if (failsAt.test("timeout")) {
                // The commit is sent and not waited for, so that the producer is left as a real timeout leaves it.
                ReflectionTestUtils.setField(this, "maxBlockTimeMs", 0L);
                try {
                    super.commitTransaction();
                    return;
                } finally {
                    ReflectionTestUtils.setField(this, "maxBlockTimeMs", 60_000L);
                }
            }
            super.commitTransaction();
            if (failsAt.test("server, but done")) {
                throw servers;
            }
        }
    }
}
