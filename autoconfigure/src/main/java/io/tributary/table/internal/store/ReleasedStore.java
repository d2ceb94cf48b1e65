package io.tributary.table.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/** A table as the first release stored it: in one of Kafka's timestamped stores, among its global state. */
public record ReleasedStore(Path directory, String topic) {

    private static final int BATCH = 10_000;

    public boolean exists() {
        return Files.isDirectory(directory);
    }

    /** Copies the rows, and returns the next offset of each partition that has one. */
    public Map<Integer, Long> copyTo(RowStore target) {
        RocksDB.loadLibrary();
        List<ColumnFamilyHandle> families = new ArrayList<>();
        try (DBOptions options = new DBOptions();
                ColumnFamilyOptions family = new ColumnFamilyOptions();
                RocksDB db = RocksDB.openReadOnly(
                        options,
                        directory.toString(),
                        Stream.of("default", "keyValueWithTimestamp", "offsets")
                                .map(name -> new ColumnFamilyDescriptor(name.getBytes(UTF_8), family))
                                .toList(),
                        families)) {
            try (RocksIterator rows = db.newIterator(families.get(1));
                    RocksIterator notes = db.newIterator(families.get(2))) {
                copyRows(rows, target);
                return offsets(notes);
            } finally {
                families.forEach(ColumnFamilyHandle::close);
            }
        } catch (RocksDBException ex) {
            throw new ProcessorStateException("Cannot read " + directory, ex);
        }
    }

    private static void copyRows(RocksIterator rows, RowStore target) throws RocksDBException {
        for (rows.seekToFirst(); rows.isValid(); ) {
            List<KeyValue<byte[], byte[]>> batch = new ArrayList<>();
            for (; rows.isValid() && batch.size() < BATCH; rows.next()) {
                batch.add(KeyValue.pair(rows.key(), rows.value()));
            }
            target.adopt(batch);
        }
        rows.status();
    }

    private Map<Integer, Long> offsets(RocksIterator notes) {
        Map<Integer, Long> offsets = new HashMap<>();
        for (notes.seekToFirst(); notes.isValid(); notes.next()) {
            String name = new String(notes.key(), UTF_8);
            if (name.startsWith(topic + "-")) {
                offsets.put(
                        Integer.valueOf(name.substring(topic.length() + 1)),
                        ByteBuffer.wrap(notes.value()).getLong());
            }
        }
        return offsets;
    }
}
