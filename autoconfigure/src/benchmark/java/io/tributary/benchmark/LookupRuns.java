package io.tributary.benchmark;

import static io.tributary.benchmark.Arena.Entry.ours;
import static io.tributary.benchmark.Arena.Entry.peer;

import io.tributary.join.GlobalJoin;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.util.function.SingletonSupplier;

/** One join to 100,000 rows. Each record names its row in four ways, so every kind of lookup must write the same output. */
record LookupRuns(Arena arena) {
    private static final int ROWS = 100_000;
    private static final int ASKS = 7_000_000;
    private static final int MEASURED = 1_500_000;
    private static final String FIND = "tributary.joins.find.";

    void run() {
        List<Arena.Entry> entries = List.of(
                ours("lookup.key", Tributary.class, FIND + "mapped-key=id"),
                ours("lookup.field", Tributary.class, FIND + "mapped-key=email", FIND + "row-key=email"),
                peer("lookup.field-by-hand", ByHand.class, "kind=field"),
                ours(
                        "lookup.prefix",
                        Tributary.class,
                        FIND + "mapped-key=number",
                        FIND + "row-key=prefix",
                        FIND + "match=longest-prefix"),
                peer("lookup.prefix-by-hand", ByHand.class, "kind=prefix"),
                ours(
                        "lookup.as-of",
                        Tributary.class,
                        FIND + "mapped-key=currency",
                        FIND + "row-key=currency",
                        FIND + "at=at",
                        FIND + "valid-from=from"),
                peer("lookup.as-of-by-hand", ByHand.class, "kind=as-of"));
        Supplier<List<int[]>> expected = SingletonSupplier.of(() -> Arena.checksums(
                ASKS, number -> KeyValue.pair("a" + number, Priced.of(ask(number), row(wanted(number))))));
        Runnable prepare = () -> {
            arena.fill("tariffs", ROWS, number -> KeyValue.pair("t" + number, row(number)));
            arena.fill("asks", ASKS, number -> KeyValue.pair("a" + number, ask(number)));
        };
        arena.rounds(
                entries,
                prepare,
                entry -> arena.with(entry, (jvm, out) -> {
                    arena.samples().add(entry.name(), arena.steadyRate(jvm, out, MEASURED, ASKS));
                    jvm.stop();
                    arena.requireStartOf(expected.get(), out);
                }));
    }

    private static int wanted(int ask) {
        return new SplittableRandom(ask).nextInt(ROWS);
    }

    private static Ask ask(int number) {
        Row row = row(wanted(number));
        return new Ask(
                "t" + wanted(number),
                row.email(),
                row.prefix() + (1_000 + number % 9_000),
                row.currency(),
                row.from() + number % 100);
    }

    private static Row row(int number) {
        return new Row(
                "user" + number + "@example.com",
                "123".substring(number % 3) + (400_000 + number),
                "c" + number % 1_000,
                1_000_000 + number / 1_000 * 100L,
                number);
    }

    record Row(String email, String prefix, String currency, long from, int cents) {}

    record Ask(String id, String email, String number, String currency, long at) {}

    record Priced(String id, long at, int cents) {
        static Priced of(Ask ask, Row row) {
            return new Priced(ask.id(), ask.at(), row.cents());
        }
    }

    static class Tributary {
        @Bean
        @GlobalJoin(from = "asks", table = "tariffs", to = "${out}")
        ValueJoiner<Ask, Row, Priced> find() {
            return Priced::of;
        }
    }

    /** A global store in memory under the key that is looked up. It does not follow deletes or changed keys, which saves it work. */
    @EnableKafkaStreams
    static class ByHand {
        @Bean
        KStream<String, Ask> priced(StreamsBuilder builder, Environment settings) {
            String kind = settings.getRequiredProperty("kind");
            Serde<Row> rows = JoinContenders.prepared(Row.class);
            builder.addGlobalStore(
                    Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore("index"), Serdes.String(), rows),
                    "tariffs",
                    Consumed.with(Serdes.String(), rows),
                    () -> new ContextualProcessor<String, Row, Void, Void>() {
                        @Override
                        public void process(Record<String, Row> record) {
                            Row row = record.value();
                            context()
                                    .<KeyValueStore<String, Row>>getStateStore("index")
                                    .put(
                                            kind.equals("field")
                                                    ? row.email()
                                                    : kind.equals("prefix")
                                                            ? row.prefix()
                                                            : row.currency() + "/" + row.from(),
                                            row);
                        }
                    });
            KStream<String, Ask> asks =
                    builder.stream("asks", Consumed.with(Serdes.String(), JoinContenders.prepared(Ask.class)));
            asks.processValues(() -> new ContextualFixedKeyProcessor<String, Ask, Priced>() {
                        private KeyValueStore<String, Row> index;

                        @Override
                        public void process(FixedKeyRecord<String, Ask> record) {
                            index = index != null ? index : context().getStateStore("index");
                            context()
                                    .forward(record.withValue(
                                            Priced.of(record.value(), find(kind, index, record.value()))));
                        }
                    })
                    .to(
                            settings.getProperty("out"),
                            Produced.with(Serdes.String(), JoinContenders.prepared(Priced.class)));
            return asks;
        }

        private static Row find(String kind, KeyValueStore<String, Row> index, Ask ask) {
            if (kind.equals("as-of")) {
                try (KeyValueIterator<String, Row> versions =
                        index.reverseRange(ask.currency() + "/", ask.currency() + "/" + ask.at())) {
                    return versions.next().value;
                }
            }
            Row row = kind.equals("field") ? index.get(ask.email()) : null;
            for (int length = 9; row == null; length--) {
                row = index.get(ask.number().substring(0, length));
            }
            return row;
        }
    }
}
