package io.tributary.serde;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.serde.generated.Address;
import io.tributary.serde.generated.Purchase;
import io.tributary.serde.internal.Codecs;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;
import org.springframework.util.function.ThrowingSupplier;

class AvroTests {

    @ParameterizedTest
    @CsvSource({
        "generated,customerId,c1",
        "generated,customer_id,c1",
        "generated,address.country,NL",
        "generated,tags.tier,gold",
        "generic,customerId,c1",
        "generic,address.country,NL",
        "generic,tags.tier,gold"
    })
    void aPathFindsTheRowThroughGeneratedAndGenericRecords(String kind, String path, String key) throws IOException {
        try (Driver driver = App.offline(kind.equals("generic") ? Generic.class : Generated.class)
                .with("field=" + path)
                .drive()) {
            driver.send("in", new TestRecord<>(Message.bytes("k"), purchase()))
                    .send("table", key, "row")
                    .advance(Duration.ofMillis(100));

            assertThat(driver.pairs("out")).containsExactly("k=" + key + " row");
            assertThat(driver.records("sums"))
                    .extracting(sum -> Message.text(sum.key()) + "=" + Message.text(sum.value()))
                    .containsExactly(key + "=7");
        }
    }

    @Test
    void aBeanThatIsNoDefaultCandidateAppliesOnlyWhereItIsNamed() {
        try (Driver driver = App.offline(Reserved.class)
                .with("tributary.topics.loud.value-serde=shouting")
                .drive()) {
            driver.send("in", "k", "text");

            assertThat(driver.pairs("quiet")).containsExactly("k=text");
            assertThat(driver.pairs("loud")).containsExactly("k=TEXT");
            assertThat(driver.app().bean(Codecs.class).descriptions())
                    .containsEntry(new Codecs.Use("loud", "value", "java.lang.String"), "shouting")
                    .containsEntry(new Codecs.Use("quiet", "value", "java.lang.String"), "kafka");
        }
    }

    private static byte[] purchase() throws IOException {
        return new Purchase("c1", 7L, new Address("NL"), Map.of("tier", "gold"))
                .toByteBuffer()
                .array();
    }

    static class Generated {

        @Bean
        Serde<Purchase> purchases() {
            return Serdes.serdeFrom(
                    (topic, purchase) ->
                            ThrowingSupplier.of(purchase::toByteBuffer).get().array(),
                    (topic, bytes) -> ThrowingSupplier.of(() -> Purchase.fromByteBuffer(ByteBuffer.wrap(bytes)))
                            .get());
        }

        @Bean
        @StreamFunction(from = "in")
        Function<Purchase, Purchase> first() {
            return purchase -> purchase;
        }

        @Bean
        @GlobalJoin(after = "first", table = "table", mappedKey = "${field}", waitFor = "1m", to = "out")
        ValueJoinerWithStreamAndMappedKey<String, CharSequence, Purchase, String, String> join() {
            return (key, mapped, purchase, row) -> mapped + " " + row;
        }

        @Bean
        @TableAggregate(from = "in", groupBy = "${field}", to = "sums")
        TableAggregator<String, Purchase, BigDecimal> sums() {
            return TableAggregators.sum(Purchase::getAmount);
        }
    }

    static class Generic {

        @Bean
        Serde<GenericRecord> records() {
            BinaryMessageEncoder<GenericRecord> encoder =
                    new BinaryMessageEncoder<>(GenericData.get(), Purchase.getClassSchema());
            BinaryMessageDecoder<GenericRecord> decoder =
                    new BinaryMessageDecoder<>(GenericData.get(), Purchase.getClassSchema());
            return Serdes.serdeFrom(
                    (topic, record) -> ThrowingSupplier.of(() -> encoder.encode(record))
                            .get()
                            .array(),
                    (topic, bytes) ->
                            ThrowingSupplier.of(() -> decoder.decode(bytes)).get());
        }

        @Bean
        @GlobalJoin(from = "in", table = "table", mappedKey = "${field}", waitFor = "1m", to = "out")
        ValueJoinerWithStreamAndMappedKey<String, String, GenericRecord, String, String> join() {
            return (key, mapped, purchase, row) -> mapped + " " + row;
        }

        @Bean
        @TableAggregate(from = "in", groupBy = "${field}", to = "sums")
        TableAggregator<String, GenericRecord, BigDecimal> sums() {
            return TableAggregators.sum(purchase -> (Long) purchase.get("amount"));
        }
    }

    static class Reserved {

        @Bean(defaultCandidate = false)
        Serde<String> shouting() {
            return Serdes.serdeFrom(
                    (topic, text) -> Message.bytes(text.toUpperCase(Locale.ROOT)), new StringDeserializer());
        }

        @Bean
        @StreamFunction(from = "in", to = "quiet")
        Function<String, String> quiet() {
            return text -> text;
        }

        @Bean
        @StreamFunction(from = "in", to = "loud")
        Function<String, String> loud() {
            return text -> text;
        }
    }
}
