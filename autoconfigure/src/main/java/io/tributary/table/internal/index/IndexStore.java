package io.tributary.table.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.table.internal.store.Batch;
import io.tributary.table.internal.store.RowStore;
import io.tributary.table.internal.store.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * What one index has in its table's storage. Beside the entries it notes which of them each row gave, so that a row's old entries
 * are removed exactly, whatever the mapper would say of it now.
 */
final class IndexStore {

    private static final StoredFormat FORMAT = new StoredFormat("entries of a row", 1);
    private static final byte[] START = {};

    final RowStore rows;
    final Storage storage;
    final Storage.Space entries;
    final Storage.Space byRow;
    final FailedRows failed;
    final LostRows lost = new LostRows();
    private final IndexEntries reader;
    private final Runnable beforeRow;
    private byte[] nextToRetry = START;

    /**
     * @param name differs for any two indexes that could have different entries
     * @param beforeRow is run before each call of the user's code
     */
    IndexStore(
            String name,
            RowStore rows,
            IndexEntries reader,
            Function<Storage.Space, FailedRows> failures,
            Runnable beforeRow) {
        this.rows = rows;
        this.storage = rows.storage();
        this.entries = new Storage.Space(name);
        this.byRow = new Storage.Space(name + "-rows");
        this.failed = failures.apply(new Storage.Space(name + "-failed"));
        this.reader = reader;
        this.beforeRow = beforeRow;
    }

    List<Storage.Space> spaces() {
        return List.of(entries, byRow, failed.space);
    }

    /** Whether it was built to the end, and has been kept in step with the rows ever since. */
    boolean isComplete() {
        return storage.spaces().containsAll(spaces()) && storage.get(Storage.Space.NOTES, note().get()) != null;
    }

    boolean hasAnyRow() {
        AtomicBoolean found = new AtomicBoolean();
        storage.scan(byRow, START, (key, value) -> {
            found.set(true);
            return false;
        });
        return found.get();
    }

    /** The note goes first and for good, or a crash could leave it beside entries that are only a part. */
    void empty() {
        setComplete(false);
        spaces().stream().filter(storage.spaces()::contains).forEach(storage::drop);
        spaces().forEach(storage::create);
    }

    void setComplete(boolean complete) {
        Batch batch = new Batch(storage);
        batch.put(Storage.Space.NOTES, note(), complete ? FORMAT.writer().toBytes() : null);
        storage.write(batch);
        storage.flush(true);
    }

    /** A row's entries. There are none if that fails, which is noted in the batch. */
    List<IndexEntries.Entry> read(Batch batch, Bytes tableKey, byte @Nullable [] row, long now) {
        beforeRow.run();
        List<IndexEntries.Entry> found;
        try {
            found = reader.of(tableKey.get(), row);
        } catch (Exception | StackOverflowError | AssertionError ex) {
            failed.note(batch, tableKey, ex, now);
            return List.of();
        }
        failed.note(batch, tableKey, null, now);
        return found;
    }

    /** Adds the change of one row to the batch, and each of the index's keys that it touches to the list. */
    void update(Batch batch, Bytes tableKey, byte @Nullable [] row, long now, List<byte[]> touched) {
        byte[] before = batch.get(byRow, tableKey);
        List<IndexEntries.Entry> added = read(batch, tableKey, row, now);
        boolean isLost = before != null && added.isEmpty() && failed.has(batch, tableKey);
        forEachEntry(before, (key, from) -> {
            batch.put(entries, Bytes.wrap(Version.position(key, from, tableKey.get())), null);
            lost.set(key, tableKey, isLost);
            touched.add(key);
        });
        for (IndexEntries.Entry entry : added) {
            batch.put(entries, Bytes.wrap(entry.storedKey()), entry.version().storedValue());
            touched.add(entry.key());
        }
        if (!isLost && (before != null || !added.isEmpty())) {
            batch.put(byRow, tableKey, added.isEmpty() ? null : toBytes(added));
        }
    }

    /** Takes over what an earlier run has left of its failed rows. */
    void resume() {
        failed.count(storage);
        storage.scan(failed.space, START, (tableKey, mark) -> {
            forEachEntry(storage.get(byRow, tableKey), (key, from) -> lost.set(key, Bytes.wrap(tableKey), true));
            return true;
        });
        lost.written();
    }

    /** Comes after each batch. */
    void written() {
        failed.written();
        lost.written();
    }

    private static void forEachEntry(byte @Nullable [] ofOneRow, BiConsumer<byte[], byte[]> keyAndFrom) {
        for (FrameReader frame = ofOneRow == null ? null : FORMAT.reader(ofOneRow);
                frame != null && frame.hasMore(); ) {
            keyAndFrom.accept(frame.bytes(), frame.bytes());
        }
    }

    /** Up to so many failed rows, going on from those that were given last. None at the end of a round. */
    List<Bytes> nextFailed(int most, boolean alsoBad) {
        List<Bytes> keys = new ArrayList<>();
        storage.scan(
                failed.space,
                nextToRetry,
                (key, mark) ->
                        !(alsoBad || FailedRows.isPending(mark)) || (keys.add(Bytes.wrap(key)) && keys.size() < most));
        retryNextAfter(keys.isEmpty() ? null : keys.get(keys.size() - 1));
        return keys;
    }

    void retryNextAfter(@Nullable Bytes last) {
        nextToRetry = last == null ? START : Arrays.copyOf(last.get(), last.get().length + 1);
    }

    static byte[] toBytes(List<IndexEntries.Entry> ofOneRow) {
        FrameWriter frame = FORMAT.writer();
        ofOneRow.forEach(entry -> frame.bytes(entry.key()).bytes(entry.version().from));
        return frame.toBytes();
    }

    private Bytes note() {
        return Bytes.wrap(entries.name().getBytes(UTF_8));
    }
}
