package io.tributary.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import io.tributary.join.OnMiss;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.topology.Steps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.streams.KafkaStreamsInteractiveQueryService;

class GlobalKTableTests {

    /** Keys as Debezium writes them, with their fields in either order, and rows that are changed and deleted. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void kafkasOwnJoinsGiveWhatTheAnnotatedOnesDo(int seed) {
        Random random = new Random(seed);
        try (Driver driver = App.offline(BothWays.class)
                .with("tributary.topics.app-rows.format=debezium")
                .drive()) {
            for (int count = 0; count < 200; count++) {
                int id = random.nextInt(6);
                if (random.nextBoolean()) {
                    driver.send("app-in", "k" + count, "{\"region\":\"eu\",\"id\":" + id + "}");
                } else {
                    driver.send(
                            "app-rows",
                            random.nextBoolean() ? key(id) : "{ \"id\": " + id + ", \"region\": \"eu\" }",
                            change(random.nextInt(4) == 0 ? null : "n" + count));
                }
            }

            assertThat(driver.pairs("app-native-inner")).hasSizeGreaterThan(20).isEqualTo(driver.pairs("app-inner"));
            assertThat(driver.pairs("app-native-left"))
                    .anyMatch(pair -> pair.endsWith("null"))
                    .isEqualTo(driver.pairs("app-left"));
            assertThat(driver.app().factory().getTopology().describe().globalStores())
                    .flatExtracting(store -> store.processor().stores())
                    .containsExactly("table_app-rows");
        }
    }

    @Test
    void onABrokerItJoinsAndAnswersInteractiveQueriesWithBytes() {
        Kafka kafka = Kafka.shared();
        try (App app = App.on(kafka, BothWays.class)
                .with("tributary.topics.${app}-rows.format=debezium")
                .start()
                .awaitRunning()) {
            kafka.create(1, app.topic("native-inner"), app.topic("native-left"));
            kafka.sendAll(IntStream.range(0, 5_000)
                    .mapToObj(id -> Message.record(app.topic("rows"), key(id), change("n" + id))));
            app.bean(GlobalTables.class)
                    .table(app.topic("rows"), Key.class, Row.class)
                    .awaitCurrent(Duration.ofSeconds(60));
            kafka.send(app.topic("in"), "k", key(7));
            String name = "table_" + app.topic("rows");
            ReadOnlyKeyValueStore<byte[], byte[]> store = new KafkaStreamsInteractiveQueryService(app.factory())
                    .retrieveQueryableStore(name, QueryableStoreTypes.keyValueStore());
            ReadOnlyKeyValueStore<byte[], ValueAndTimestamp<byte[]>> stamped = app.factory()
                    .getKafkaStreams()
                    .store(StoreQueryParameters.fromNameAndType(name, QueryableStoreTypes.timestampedKeyValueStore()));
            ReadOnlyKeyValueStore<Key, Row> typed = app.factory()
                    .getKafkaStreams()
                    .store(StoreQueryParameters.fromNameAndType(name, QueryableStoreTypes.keyValueStore()));

            assertThat(kafka.await(app.topic("native-inner"), 1))
                    .extracting(Message::pair)
                    .containsExactly("k=k 7 n7");
            assertThat(Message.text(store.get(Message.bytes(key(7))))).isEqualTo(change("n7"));
            assertThat(store.get(Message.bytes(key(-1)))).isNull();
            assertThat(typed.get(new Key("eu", 7))).isEqualTo(new Row("n7"));
            assertThat(stamped.get(Message.bytes(key(7))).timestamp())
                    .isEqualTo(kafka.read(app.topic("rows")).stream()
                            .filter(row -> row.key().equals(key(7)))
                            .findFirst()
                            .orElseThrow()
                            .timestamp());
            List<byte[]> keys = new ArrayList<>();
            try (KeyValueIterator<byte[], byte[]> all = store.all()) {
                all.forEachRemaining(row -> keys.add(row.key));
            }
            assertThat(keys).hasSize(5_000).isSortedAccordingTo(Arrays::compareUnsigned);
            try (KeyValueIterator<byte[], byte[]> range = store.range(keys.get(10), keys.get(12))) {
                assertThat(range)
                        .toIterable()
                        .extracting(row -> row.key)
                        .containsExactly(keys.get(10), keys.get(11), keys.get(12));
            }
            assertThat(store.approximateNumEntries()).isEqualTo(5_000);
        }
    }

    @Test
    void whereKafkaAllowsNoneStartupNamesTheOtherJoin() {
        assertThat(App.offline(BothWays.class)
                        .with("tributary.joins.left.from=app-rows")
                        .failure())
                .contains("'app-rows' as a GlobalKTable", "a step reads that topic", "GlobalTable.join");
        assertThat(App.offline(BothWays.class, SecondType.class).failure())
                .contains("rows of both", "GlobalTable.join");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "format=json", "key-serde=org.apache.kafka.common.serialization.Serdes$UUIDSerde"})
    void aUuidMatchesInAnyLetterCase(String setting) {
        UUID id = UUID.fromString("0a1b2c3d-4e5f-4a7b-8c9d-0e1f2a3b4c5d");
        App app = App.offline(ByUuid.class);
        try (Driver driver = (setting.isEmpty() ? app : app.with("tributary.topics.rows." + setting)).drive()) {
            driver.send("rows", id.toString().toUpperCase(Locale.ROOT), "first").send("in", id.toString(), "a");
            driver.send("rows", id.toString(), "second")
                    .send("in", id.toString().toUpperCase(Locale.ROOT), "b");

            assertThat(driver.read("out")).extracting(Message::value).containsExactly("first", "second");
        }
    }

    private static String key(int id) {
        return "{\"region\":\"eu\",\"id\":" + id + "}";
    }

    private static String change(String name) {
        return name == null
                ? "{\"before\":{\"name\":\"\"},\"after\":null,\"source\":{},\"op\":\"d\"}"
                : "{\"before\":null,\"after\":{\"name\":\"" + name + "\"},\"source\":{},\"op\":\"u\"}";
    }

    static class BothWays {
        @Bean
        KeyValueMapper<String, Key, Key> itself() {
            return (key, value) -> value;
        }

        @Bean
        @GlobalJoin(
                from = "${app}-in",
                table = "${app}-rows",
                keyMapper = "itself",
                onMiss = OnMiss.DROP,
                to = "${app}-inner")
        ValueJoinerWithStreamAndMappedKey<String, Key, Key, Row, String> inner() {
            return (key, mapped, value, row) -> key + " " + mapped.id() + " " + (row == null ? null : row.name());
        }

        @Bean
        @GlobalJoin(
                from = "${app}-in",
                table = "${app}-rows",
                keyMapper = "itself",
                type = JoinType.LEFT,
                to = "${app}-left")
        ValueJoinerWithStreamAndMappedKey<String, Key, Key, Row, String> left() {
            return inner();
        }

        @Bean
        KStream<String, Key> byHand(Steps steps, GlobalTables tables, @Value("${app}") String app) {
            GlobalKTable<Key, Row> rows =
                    tables.table(app + "-rows", Key.class, Row.class).asGlobalKTable();
            KStream<String, Key> in = steps.source(app + "-in", String.class, Key.class);
            Produced<String, String> text = Produced.with(Serdes.String(), Serdes.String());
            in.join(rows, itself(), inner()).to(app + "-native-inner", text);
            in.leftJoin(rows, itself(), inner()).to(app + "-native-left", text);
            return in;
        }
    }

    static class SecondType {
        @Bean
        GlobalKTable<Key, String> texts(GlobalTables tables) {
            return tables.table("app-rows", Key.class, String.class).asGlobalKTable();
        }
    }

    static class ByUuid {
        @Bean
        @GlobalJoin(from = "in", table = "rows", to = "out")
        ValueJoinerWithStreamAndMappedKey<UUID, UUID, String, String, String> join() {
            return (key, mapped, value, row) -> row;
        }
    }

    record Key(String region, int id) {}

    record Row(String name) {}
}
