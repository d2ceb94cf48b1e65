package io.tributary.table.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tributary.internal.StartupException;
import io.tributary.plan.internal.config.ConfiguredStreams;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * A table as Kafka sees it: a {@link GlobalKTable} whose store, {@code table_<topic>}, reads Tributary's rows. Kafka has one pair
 * of serdes for a store, yet a join wants typed rows and an interactive query their bytes. So the key decides: for a typed key,
 * the serializer and the store mark what they pass on, and only a marked row is decoded.
 */
public final class KafkaView {

    /** Kafka would drop a record without a key before the table could count it. */
    static final byte[] NO_KEY = newMark();

    static final byte[] TYPED = newMark();

    private final Table table;
    private volatile @Nullable TypedTable<?, ?> typed;
    private volatile boolean hasNone;

    KafkaView(Table table) {
        this.table = table;
    }

    /** Adds it to the topology, which must come last. */
    public void addTo(StreamsBuilder builder, TestDriverFeed feed, ConfiguredStreams streams) {
        builder.globalTable(
                table.topic(),
                streams.consumed(
                        storeName(),
                        Serdes.serdeFrom(this::writeKey, KafkaView::readKey),
                        Serdes.serdeFrom((topic, row) -> (byte[]) row, this::readRow)),
                Materialized.<Object, Object>as(KafkaViewStore.supplier(storeName(), table, feed))
                        .withCachingDisabled());
    }

    /** For a table that cannot be added. */
    public void requireUnused() {
        hasNone = true;
        if (typed != null) {
            throw isSource();
        }
    }

    /** A join knows its table only by the name of the store, so it can be given one now that is added to the topology later. */
    synchronized <K, V> GlobalKTable<K, V> as(TypedTable<K, V> wanted) {
        TypedTable<?, ?> earlier = typed;
        if (hasNone) {
            throw isSource();
        }
        if (earlier != null && !earlier.rows().equals(wanted.rows())) {
            throw refused("with rows of both " + earlier.rows().type() + " and "
                    + wanted.rows().type() + ", but Kafka has only one for a topic");
        }
        if (wanted.keyType().toClass() == byte[].class && wanted.rows().type().toClass() != byte[].class) {
            throw refused("with keys of type byte[], for which its store gives the bytes of rows");
        }
        if (earlier == null || wanted.keyType().toClass() != byte[].class) {
            typed = wanted;
        }
        return new StreamsBuilder().globalTable(table.topic(), Materialized.as(storeName()));
    }

    static byte[] marked(byte[] bytes) {
        return ByteBuffer.allocate(TYPED.length + bytes.length)
                .put(TYPED)
                .put(bytes)
                .array();
    }

    /** Null unless the bytes are marked. */
    static byte @Nullable [] unmarked(byte[] bytes) {
        return bytes.length >= TYPED.length && Arrays.equals(bytes, 0, TYPED.length, TYPED, 0, TYPED.length)
                ? Arrays.copyOfRange(bytes, TYPED.length, bytes.length)
                : null;
    }

    private byte @Nullable [] writeKey(String topic, @Nullable Object key) {
        if (key == null || key instanceof byte[]) {
            return (byte[]) key;
        }
        TypedTable<?, ?> view = typed;
        Assert.isTrue(view != null, () -> "The keys of the store '" + storeName() + "' are of type byte[]");
        return marked(view.lookupKey(key).get());
    }

    private static Object readKey(String topic, byte @Nullable [] key) {
        return key == null ? NO_KEY : key;
    }

    private @Nullable Object readRow(String topic, byte @Nullable [] row) {
        byte[] stored = row == null ? null : unmarked(row);
        return stored == null ? row : requireNonNull(typed).rows().lookedUp(stored);
    }

    private String storeName() {
        return "table_" + table.topic();
    }

    private StartupException isSource() {
        return refused("but a step reads that topic too, and Kafka reads a topic only once");
    }

    private StartupException refused(String why) {
        return new StartupException(
                "Hand-written DSL asks for the table '" + table.topic() + "' as a GlobalKTable, " + why + ".",
                "Join with GlobalTable.join or GlobalTable.leftJoin, which take the same mapper and joiner.");
    }

    private static byte[] newMark() {
        return UUID.randomUUID().toString().getBytes(UTF_8);
    }
}
