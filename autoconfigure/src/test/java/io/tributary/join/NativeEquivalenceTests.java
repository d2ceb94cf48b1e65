package io.tributary.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.internal.HeaderSets;
import io.tributary.runtime.internal.DropReason;
import io.tributary.runtime.internal.StepStats;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.topology.Steps;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;

/** Random streams and table changes give what Kafka's own joins give. */
class NativeEquivalenceTests {

    private static final KeyValueMapper<String, String, String> MAPPER =
            (key, value) -> value == null || value.startsWith("-") ? null : value.substring(0, 1);
    private static final ValueJoinerWithStreamAndMappedKey<String, String, String, String, String> JOINER =
            (key, mapped, value, row) -> value.endsWith("0") ? null : key + "|" + mapped + "|" + value + "|" + row;

    @ParameterizedTest
    @CsvSource({"1,rocksdb,200000", "2,memory,200000", "3,memory,2", "4,rocksdb,0"})
    void outputsAreEqual(long seed, String store, int cacheSize) {
        App app = App.offline(Joins.class)
                .with(
                        "tributary.topics.table.table.store=" + store,
                        "tributary.topics.table.table.cache-size=" + cacheSize);
        try (Driver ours = app.drive();
                Driver kafkas = App.offline(Native.class).drive()) {
            Random random = new Random(seed);
            for (int step = 0; step < 1_000; step++) {
                boolean row = random.nextInt(3) == 0;
                String key = random.nextInt(8) == 0 ? null : "" + "abcde".charAt(random.nextInt(5));
                String value =
                        random.nextInt(5) == 0 ? null : "abcdef-".charAt(random.nextInt(7)) + "" + random.nextInt(100);
                Headers headers = HeaderSets.empty().add("step", Message.bytes("" + step));
                TestRecord<byte[], byte[]> record = new TestRecord<>(
                        Message.bytes(key), Message.bytes(value), headers, row ? step : (long) random.nextInt(10_000));
                ours.send(row ? "table" : "stream", record);
                kafkas.send(row ? "table" : "stream", record);
            }

            for (String topic : List.of("inner", "left", "chained")) {
                assertThat(ours.read(topic))
                        .hasSizeGreaterThan(100)
                        .anyMatch(message -> message.value() == null)
                        .isEqualTo(kafkas.read(topic));
            }
            assertThat(ours.read("by-hand-inner")).isNotEmpty().isEqualTo(kafkas.read("by-hand-inner"));
            assertThat(ours.read("by-hand-left")).isNotEmpty().isEqualTo(kafkas.read("by-hand-left"));
            assertThat(app.bean(Joins.class).mapperCalls.get())
                    .isEqualTo(Stream.of("inner", "left", "chained")
                            .map(app::stats)
                            .mapToLong(stats -> stats.events().get(StepStats.Event.IN)
                                    - stats.drops().get(DropReason.NULL_VALUE))
                            .sum());
        }
    }

    static class Joins {

        final AtomicLong mapperCalls = new AtomicLong();

        @Bean
        KeyValueMapper<String, String, String> mapper() {
            return (key, value) -> {
                mapperCalls.incrementAndGet();
                return MAPPER.apply(key, value);
            };
        }

        @Bean
        @GlobalJoin(from = "stream", table = "table", keyMapper = "mapper", to = "inner")
        ValueJoinerWithStreamAndMappedKey<String, String, String, String, String> inner() {
            return JOINER;
        }

        @Bean
        @GlobalJoin(from = "stream", table = "table", keyMapper = "mapper", type = JoinType.LEFT, to = "left")
        ValueJoinerWithStreamAndMappedKey<String, String, String, String, String> left() {
            return JOINER;
        }

        @Bean
        @GlobalJoin(after = "left", table = "table", keyMapper = "mapper", type = JoinType.LEFT, to = "chained")
        ValueJoinerWithStreamAndMappedKey<String, String, String, String, String> chained() {
            return (key, mapped, value, row) -> JOINER.apply(key, mapped, value + value.length() % 2, row);
        }

        @Bean
        KStream<String, String> byHand(Steps steps, GlobalTables tables) {
            KStream<String, String> stream = steps.source("stream", String.class, String.class);
            GlobalTable<String, String> table = tables.table("table", String.class, String.class);
            table.join(stream, MAPPER, JOINER).to("by-hand-inner", Produced.with(Serdes.String(), Serdes.String()));
            table.leftJoin(stream, MAPPER, JOINER, Named.as("named"))
                    .to("by-hand-left", Produced.with(Serdes.String(), Serdes.String()));
            return stream;
        }
    }

    static class Native {

        @Bean
        KStream<String, String> joins(StreamsBuilder builder) {
            Produced<String, String> strings = Produced.with(Serdes.String(), Serdes.String());
            GlobalKTable<String, String> table =
                    builder.globalTable("table", Consumed.with(Serdes.String(), Serdes.String()));
            KStream<String, String> stream = builder.stream("stream", Consumed.with(Serdes.String(), Serdes.String()));
            KStream<String, String> inner = stream.join(table, MAPPER, JOINER);
            KStream<String, String> left = stream.leftJoin(table, MAPPER, JOINER);
            Stream.of("inner", "by-hand-inner").forEach(topic -> inner.to(topic, strings));
            Stream.of("left", "by-hand-left").forEach(topic -> left.to(topic, strings));
            left.leftJoin(table, MAPPER, new Joins().chained()).to("chained", strings);
            return stream;
        }
    }
}
