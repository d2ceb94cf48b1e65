package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.aggregate.TableAggregators;
import io.tributary.aggregate.ValueCounts;
import io.tributary.internal.Types;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.Ordering;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.serde.internal.Codec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Keeps the values of the ready minimum and maximum one by one, in the order of their keys. A total then has only the value that it
 * publishes, with a byte for which end that is, and that value's key. An instance serves one change of one total.
 */
final class Extremes {

    private static final StoredFormat FORMAT = new StoredFormat("counted value", 1);

    private final Kept kept;
    private final byte[] prefix;
    private final Map<Bytes, Value> changed = new HashMap<>();

    Extremes(Kept kept, byte[] cell) {
        this.kept = kept;
        this.prefix = ByteBuffer.allocate(Integer.BYTES + cell.length)
                .putInt(cell.length)
                .put(cell)
                .array();
    }

    /** Null for any other aggregator. */
    static @Nullable Boolean wantsHighest(Object aggregator) {
        boolean isReady = aggregator.getClass().getEnclosingClass() == TableAggregators.class;
        if (isReady && aggregator instanceof BooleanSupplier end) {
            return end.getAsBoolean();
        }
        return null;
    }

    /** Counts one value more or less. The aggregate has that value alone, or none for a row that has none. */
    void count(Object single, int change) {
        for (Object value : ((ValueCounts<?>) single).values()) {
            add(value, change);
        }
    }

    /** Takes over all values of a total that has kept them itself. */
    void takeApart(Total whole) {
        ValueCounts<?> all = decode(whole.aggregate());
        IntStream.range(0, all.values().size())
                .forEach(at -> add(all.values().get(at), all.counts().get(at)));
    }

    /** Gives all values back to the total, for an aggregator that needs them. */
    byte[] putTogether() {
        List<Value> all = new ArrayList<>();
        visit(prefix, false, value -> all.add(value) && remove(value));
        all.sort(order());
        return encode(
                all.stream().map(this::decoded).toList(),
                all.stream().map(Value::count).toList());
    }

    /** For a total that has no rows left. */
    void removeAll() {
        visit(prefix, false, this::remove);
    }

    /** The total with its lowest or highest value, as the changes so far leave it. */
    Total after(Total before, long rows, long timestamp, boolean isHighest) {
        Comparator<Value> order = isHighest ? order().reversed() : order();
        List<Value> candidates = new ArrayList<>(changed.values());
        if (before.extreme().length > 1) {
            candidates.addAll(bestStored(before, isHighest));
        }
        Value best = candidates.stream()
                .filter(value -> changed.getOrDefault(value.key(), value).count() > 0)
                .min(order)
                .orElse(null);
        int length = best == null ? 0 : best.key().get().length - prefix.length - 1;
        ByteBuffer extreme = ByteBuffer.allocate(1 + length).put((byte) (isHighest ? 1 : 0));
        return new Total(
                rows,
                timestamp,
                best == null ? encode(List.of(), List.of()) : best.single(),
                (best == null ? extreme : extreme.put(best.key().get(), prefix.length + 1, length)).array(),
                before.timing());
    }

    void store() {
        changed.forEach((key, value) -> kept.store()
                .put(
                        key.get(),
                        value.count() == 0
                                ? null
                                : FORMAT.writer()
                                        .int64(value.count())
                                        .bytes(value.single())
                                        .toBytes()));
    }

    /** The search starts at the value that has gone, as all that lies before it has been deleted and would only be waded through. */
    private List<Value> bestStored(Total before, boolean isHighest) {
        Value former = new Value(
                keyOf(Arrays.copyOfRange(before.extreme(), 1, before.extreme().length)), 1, before.aggregate());
        boolean isSameEnd = (before.extreme()[0] == 1) == isHighest;
        if (isSameEnd && changed.getOrDefault(former.key(), former).count() > 0) {
            return List.of(former);
        }
        List<Value> found = new ArrayList<>();
        boolean isSorted = kept.ordering() != null;
        visit(
                isSorted && isSameEnd ? former.key().get() : isHighest ? end() : prefix,
                isHighest,
                value -> changed.getOrDefault(value.key(), value).count() == 0 || (found.add(value) && !isSorted));
        return found;
    }

    private void add(Object value, long change) {
        Ordering ordering = kept.ordering();
        byte[] single = ordering == null ? encode(List.of(value), List.of(1L)) : null;
        Bytes key = keyOf(ordering == null ? requireNonNull(single) : ordering.encode(value));
        Value before = changed.containsKey(key)
                ? changed.get(key)
                : read(key, kept.store().get(key.get()));
        if (before == null && change < 0 && ordering == null) {
            before = equalTo(value);
            key = before == null ? key : before.key();
        }
        long count = (before == null ? 0 : before.count()) + change;
        Assert.state(count >= 0, "A value that was never added cannot be removed");
        byte[] bytes = before != null && before.count() > 0
                ? before.single()
                : single != null ? single : encode(List.of(value), List.of(1L));
        kept.logged().checked(key.get(), Arrays.copyOf(bytes, bytes.length + 2 * Long.BYTES));
        changed.put(key, new Value(key, count, bytes));
    }

    /** The second release counted values that compare as equal under the first of them. */
    private @Nullable Value equalTo(Object wanted) {
        Map<Bytes, Value> all = new HashMap<>(changed);
        visit(prefix, false, value -> all.merge(value.key(), value, (latest, stored) -> latest) != null);
        return all.values().stream()
                .filter(value -> value.count() > 0
                        && Types.<Comparable<Object>>checked(wanted).compareTo(decoded(value)) == 0)
                .findFirst()
                .orElse(null);
    }

    private boolean remove(Value value) {
        changed.put(value.key(), new Value(value.key(), 0, value.single()));
        return true;
    }

    private void visit(byte[] from, boolean backwards, Predicate<Value> visitor) {
        try (KeyValueIterator<byte[], byte[]> all = backwards
                ? kept.store().reverseRange(prefix, from)
                : kept.store().range(from, end())) {
            for (boolean goesOn = true; goesOn && all.hasNext(); ) {
                KeyValue<byte[], byte[]> next = all.next();
                goesOn = visitor.test(requireNonNull(read(Bytes.wrap(next.key), next.value)));
            }
        }
    }

    private Comparator<Value> order() {
        return kept.ordering() != null
                ? Comparator.comparing(Value::key)
                : Comparator.comparing(value -> Types.<Comparable<Object>>checked(decoded(value)));
    }

    private Bytes keyOf(byte[] sortable) {
        return Bytes.wrap(ByteBuffer.allocate(prefix.length + 1 + sortable.length)
                .put(prefix)
                .put((byte) 0)
                .put(sortable)
                .array());
    }

    private byte[] end() {
        return ByteBuffer.allocate(prefix.length + 1).put(prefix).put((byte) 1).array();
    }

    private Object decoded(Value value) {
        return decode(value.single()).values().get(0);
    }

    private ValueCounts<?> decode(byte[] aggregate) {
        return (ValueCounts<?>) requireNonNull(kept.codec().decode(aggregate));
    }

    private byte[] encode(List<?> values, List<Long> counts) {
        return requireNonNull(kept.codec().encode(new ValueCounts<String>(Types.checked(values), counts)));
    }

    private static @Nullable Value read(Bytes key, byte @Nullable [] stored) {
        FrameReader frame = stored == null ? null : FORMAT.reader(stored);
        return frame == null ? null : new Value(key, frame.int64(), frame.bytes());
    }

    /**
     * Where a task keeps the values.
     *
     * @param ordering null if their bytes do not sort as they do, so that all are compared when the best one goes
     */
    record Kept(
            LoggedStore logged,
            KeyValueStore<byte[], byte[]> store,
            Codec codec,
            @Nullable Ordering ordering) {}

    /** @param single the aggregate of this value alone */
    private record Value(Bytes key, long count, byte[] single) {}
}
