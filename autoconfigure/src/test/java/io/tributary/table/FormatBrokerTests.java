package io.tributary.table;

import static io.tributary.testing.Json.json;
import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.command.CommandClients;
import io.tributary.command.CommandFunction;
import io.tributary.command.CommandHandler;
import io.tributary.internal.HeaderSets;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import io.tributary.testing.Shop;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.kafka.support.KafkaHeaders;

class FormatBrokerTests {

    private final Kafka kafka = Kafka.shared();

    @Test
    void spellingsInSeveralPartitionsGiveTheSameRowsFromACheckpointAndFromTheTopic() {
        Spellings spellings = new Spellings(4);
        Map<Object, String> model = new HashMap<>();
        long start = System.currentTimeMillis() - 60_000;
        try (App app = App.on(kafka, Spellings.Views.class).with("tributary.topics.${app}-texts.format=debezium")) {
            kafka.create(3, app.topic("records"), app.topic("texts"));
            for (int round = 0; round < 3; round++) {
                IntStream.range(round * 150, round * 150 + 150)
                        .forEach(number -> spellings.write(
                                model,
                                number,
                                (topic, key, value) -> kafka.send(new ProducerRecord<>(
                                        app.topic(topic),
                                        null,
                                        start + number,
                                        Message.bytes(key),
                                        Message.bytes(value)))));
                if (round == 2) {
                    app.with("spring.kafka.streams.state-dir=" + Scratch.directory());
                }

                assertThat(app.start().bean(Spellings.Views.class).rows())
                        .as("round " + round)
                        .isEqualTo(model);
                app.close();
            }
        }
    }

    @Test
    void deserializersGetTheHeadersOfRestoredLiveAndSubtractedRows() {
        try (App app = App.on(kafka, SchemaInHeader.class)) {
            kafka.create(1, app.topic("table"), app.topic("rows"));
            kafka.send(app.topic("table"), "restored", "1", "unit", "10");
            GlobalTable<String, Amount> table = app.start().bean(SchemaInHeader.class).table;
            kafka.send(app.topic("table"), "live", "2", "unit", "100");
            kafka.send(app.topic("rows"), "a", "1", "unit", "10");
            kafka.send(app.topic("rows"), "b", "1", "unit", "1");
            kafka.await(app.topic("sums"), 2);
            table.awaitCurrent(Duration.ofSeconds(60));
            app.close();

            table = app.start().bean(SchemaInHeader.class).table;
            kafka.send(app.topic("rows"), "a", "2", "unit", "100");

            assertThat(Stream.of("restored", "live").map(table::find).map(Optional::orElseThrow))
                    .extracting(Amount::value)
                    .containsExactly(10L, 200L);
            assertThat(kafka.await(app.topic("sums"), 3))
                    .extracting(Message::value)
                    .containsExactly("10", "11", "201");
        }
    }

    @Test
    void rowsWithoutAKeyAndTruncatesAreCountedAndShown() throws Exception {
        try (Logs logs = new Logs("io.tributary.serde");
                App app = App.on(kafka, Shop.class)
                        .complete()
                        .with(
                                "tributary.topics.${app}-customers.format=debezium",
                                "management.endpoints.web.exposure.include=tributary")) {
            kafka.create(1, app.topic("customers"));
            IntStream.range(0, 3).forEach(row -> kafka.send(app.topic("customers"), null, Shop.ADA));
            app.start();
            kafka.send(app.topic("customers"), null, json("{'op':'t','source':{'connector':'postgresql'}}"));

            eventually(() -> assertThat(Stream.of("no-key", "truncate")
                            .map(reason -> app.bean(MeterRegistry.class)
                                    .get("tributary.topic.warnings")
                                    .tags("topic", app.topic("customers"), "reason", reason)
                                    .functionCounter()
                                    .count()))
                    .containsExactly(3.0, 1.0));
            assertThat(logs.containing(app.topic("customers")))
                    .satisfiesExactly(
                            line -> assertThat(line).contains("without a key"),
                            line -> assertThat(line).contains("truncated"));
            assertThat(app.get("/actuator/tributary").body())
                    .contains(
                            json("{'part':'key','type':'" + String.class.getName() + "','serde':'debezium'}"),
                            json("'no-key':3"));
        }
    }

    @ParameterizedTest
    @CsvSource({"linger.ms=1,1", "isolation.level=read_uncommitted,2"})
    @SuppressWarnings("FutureReturnValueIgnored")
    void anAbortedRecordIsReadOnlyIfTheUserAsksForThat(String setting, int read) {
        try (App app = App.on(kafka, Shop.class).streams(setting);
                Producer<byte[], byte[]> producer = kafka.newProducer(Map.of("transactional.id", app.id()))) {
            kafka.create(1, app.topic("orders"), app.topic("customers"));
            kafka.send(app.topic("customers"), "c1", Shop.ADA);
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(Message.record(app.topic("orders"), "k", Shop.order("c1")));
            producer.flush();
            producer.abortTransaction();
            kafka.send(app.topic("orders"), "k", Shop.order("c1"));

            app.start();

            kafka.await(app.topic("enriched"), read);
        }
    }

    @Test
    void aCommandFromAnotherLanguageIsReadAndAnsweredAsText() {
        try (App app = App.on(kafka, Multiplying.class)
                .with("tributary.topics.${app}-commands.format=json")
                .start()) {
            String replies = "tributary.responses." + app.id();
            kafka.create(1, replies);

            kafka.send(app.topic("commands"), "1234", json("{'unit_price':5}"), KafkaHeaders.REPLY_TOPIC, replies);

            assertThat(kafka.await(replies, 1).get(0).value()).isEqualTo("6170");
            assertThat(app.bean(CommandClients.class)
                            .client(app.topic("commands"), Integer.class, Price.class, Long.class)
                            .send(2, new Price(3))
                            .join())
                    .isEqualTo(6);
        }
    }

    record Price(long unitPrice) {}

    record Amount(String group, long value) {}

    static class Multiplying {

        @Bean
        @CommandHandler(from = "${app}-commands")
        CommandFunction<Integer, Price, Void, Long> multiply() {
            return (key, price, context) -> key * price.unitPrice();
        }
    }

    static class SchemaInHeader {

        GlobalTable<String, Amount> table;

        @Bean
        Serde<Amount> amounts() {
            return Serdes.serdeFrom((topic, amount) -> null, new Deserializer<>() {
                @Override
                public Amount deserialize(String topic, byte[] bytes) {
                    throw new SerializationException("The schema is in a header");
                }

                @Override
                public Amount deserialize(String topic, Headers headers, byte[] bytes) {
                    return new Amount(
                            "all",
                            Long.parseLong(Message.text(bytes)) * Long.parseLong(HeaderSets.text(headers, "unit")));
                }
            });
        }

        @Bean
        @TableAggregate(from = "${app}-rows", groupBy = "group", to = "${app}-sums")
        TableAggregator<String, Amount, BigDecimal> sums(GlobalTables tables, Environment environment) {
            table = tables.table(environment.getProperty("app") + "-table", String.class, Amount.class);
            return TableAggregators.sum(Amount::value);
        }
    }
}
