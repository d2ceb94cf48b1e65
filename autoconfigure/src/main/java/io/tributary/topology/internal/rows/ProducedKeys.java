package io.tributary.topology.internal.rows;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;

/** What each row has produced in a step that splits or re-keys rows: which keys, and how many results with each. */
public final class ProducedKeys {

    private static final StoredFormat FORMAT = new StoredFormat("keys that a row has produced", 1);

    private final LoggedStore store;
    private final KeyValueStore<byte[], byte[]> byRow;
    private final RowIds ids = new RowIds();

    public ProducedKeys(LoggedStore store, StepTask task) {
        this.store = store;
        this.byRow = store.in(task.context());
    }

    /**
     * Compares a row's results with its earlier ones, and stores nothing yet. A result without a key is not remembered.
     *
     * @param onlyAdds whether the earlier ones stay
     */
    public Change change(StepRecord input, List<StepRecord> results, boolean onlyAdds) {
        byte[] id = ids.of(input.source().origin().row(), requireNonNull(input.keyBytes()));
        Map<Bytes, Integer> counts = new TreeMap<>();
        List<StepRecord> named = new ArrayList<>(results.size());
        for (StepRecord result : results) {
            byte[] key = result.keyBytes();
            named.add(key == null ? result : asRow(result, id, counts.merge(Bytes.wrap(key), 1, Integer::sum) - 1));
        }
        List<StepRecord> deletes = new ArrayList<>();
        byte[] before = byRow.get(id);
        for (FrameReader frame = before == null ? null : FORMAT.reader(before); frame != null && frame.hasMore(); ) {
            byte[] key = frame.bytes();
            int earlier = frame.int32();
            if (onlyAdds) {
                counts.merge(Bytes.wrap(key), earlier, Math::max);
            }
            for (int number = counts.getOrDefault(Bytes.wrap(key), 0); number < earlier; number++) {
                deletes.add(asRow(input.withKey(null, key, input.headers()).withValue(null), id, number));
            }
        }
        byte[] after = counts.isEmpty()
                ? null
                : RecordFailure.guard(DeadLetterReason.UNWRITABLE_OUTPUT, () -> store.checked(id, toBytes(counts)));
        return new Change(named, deletes, Arrays.equals(before, after) ? () -> {} : () -> byRow.put(id, after));
    }

    private static StepRecord asRow(StepRecord result, byte[] id, int number) {
        SourceRecord source = result.source();
        return result.withSource(source.with(source.origin().withRow(RowIds.nth(id, number)), source.replay()));
    }

    private static byte[] toBytes(Map<Bytes, Integer> counts) {
        FrameWriter frame = FORMAT.writer();
        counts.forEach((key, count) -> frame.bytes(key.get()).int32(count));
        return frame.toBytes();
    }

    /**
     * What a new version of a row means.
     *
     * @param results each marked as a row of its own
     * @param deletes for the earlier results that have no successor; their keys are not decoded
     */
    public record Change(List<StepRecord> results, List<StepRecord> deletes, Runnable remember) {}
}
