package io.tributary.table.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tributary.plan.internal.config.NewKeyStores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.StampedLock;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.EnvOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.SstFileWriter;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import org.springframework.beans.BeanUtils;
import org.springframework.util.function.ThrowingConsumer;

/**
 * A table in RocksDB, with the options that Kafka gives its own stores, and with hashes that spare a lookup the search of the
 * write buffer and of a block. Single rows share the cache of blocks. There is no write-ahead log: a crash loses the last batches whole, with their index entries and the offsets that they
 * noted, and the topic has them.
 */
public final class RocksStorage implements Storage {

    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final Map<Space, ColumnFamilyHandle> families = new ConcurrentHashMap<>();
    private final Options options;
    private final ColumnFamilyOptions family;
    private final WriteOptions writing;
    private final RocksDB db;

    /** Using RocksDB after it has closed would crash the process. */
    private final StampedLock open = new StampedLock();

    private boolean closed;

    /** The user's {@code rocksdb.config.setter} is among the Streams settings. */
    public RocksStorage(Path directory, String name, Map<String, Object> streamsSettings) {
        RocksDB.loadLibrary();
        try {
            options = options(name, streamsSettings);
            family = own(new ColumnFamilyOptions(options));
            List<ColumnFamilyHandle> handles = new ArrayList<>();
            Files.createDirectories(directory);
            List<Space> spaces = Stream.concat(
                            Space.OF_TABLE.stream(),
                            RocksDB.listColumnFamilies(options, directory.toString()).stream()
                                    .map(found -> new Space(new String(found, UTF_8))))
                    .distinct()
                    .toList();
            db = own(RocksDB.open(
                    own(new DBOptions(options)).setAtomicFlush(true),
                    directory.toString(),
                    spaces.stream().map(this::describe).toList(),
                    handles));
            spaces.forEach(space -> families.put(space, own(handles.remove(0))));
            writing = own(new WriteOptions()).setDisableWAL(true);
        } catch (RocksDBException | IOException ex) {
            release();
            throw new ProcessorStateException("Cannot open " + directory + ": " + ex.getMessage(), ex);
        }
    }

    @Override
    public byte @Nullable [] get(Space space, byte[] key) {
        return use(() -> db.get(families.get(space), key));
    }

    @Override
    public void write(Batch batch) {
        use(() -> {
            try (WriteBatch writes = new WriteBatch()) {
                for (Space space : batch.spaces()) {
                    ColumnFamilyHandle handle = families.get(space);
                    for (Map.Entry<Bytes, byte @Nullable []> write :
                            batch.writesTo(space).entrySet()) {
                        if (write.getValue() == null) {
                            writes.delete(handle, write.getKey().get());
                        } else {
                            writes.put(handle, write.getKey().get(), write.getValue());
                        }
                    }
                }
                db.write(writing, writes);
                return writes;
            }
        });
    }

    /** Writes them as a file of RocksDB's own, which saves sorting them once more in its memory. */
    @Override
    public void load(Space space, List<byte[][]> sorted) {
        if (sorted.isEmpty()) {
            return;
        }
        use(() -> {
            String file = Path.of(db.getName(), "loading").toString();
            try (EnvOptions environment = new EnvOptions();
                    SstFileWriter writer = new SstFileWriter(environment, options);
                    IngestExternalFileOptions moving = new IngestExternalFileOptions().setMoveFiles(true)) {
                writer.open(file);
                byte[] last = null;
                for (byte[][] pair : sorted) {
                    if (!Arrays.equals(last, pair[0])) {
                        writer.put(pair[0], pair[1]);
                    }
                    last = pair[0];
                }
                writer.finish();
                db.ingestExternalFile(families.get(space), List.of(file), moving);
                return file;
            }
        });
    }

    @Override
    public void scan(Space space, byte[] from, BiPredicate<byte[], byte[]> visitor) {
        use(() -> {
            try (RocksIterator entries = db.newIterator(families.get(space))) {
                for (entries.seek(from); entries.isValid() && visitor.test(entries.key(), entries.value()); ) {
                    entries.next();
                }
                entries.status();
                return entries;
            }
        });
    }

    @Override
    public long count(Space space) {
        return use(() -> db.getLongProperty(families.get(space), "rocksdb.estimate-num-keys"));
    }

    @Override
    public void flush(boolean waits) {
        use(() -> {
            try (FlushOptions flushing = new FlushOptions().setWaitForFlush(waits)) {
                db.flush(flushing, List.copyOf(families.values()));
                return flushing;
            }
        });
    }

    @Override
    public Set<Space> spaces() {
        return Set.copyOf(families.keySet());
    }

    @Override
    public void create(Space space) {
        use(() -> families.put(space, own(db.createColumnFamily(describe(space)))));
    }

    @Override
    public void drop(Space space) {
        use(() -> {
            ColumnFamilyHandle handle = requireNonNull(families.remove(space));
            db.dropColumnFamily(handle);
            handle.close();
            return handle;
        });
    }

    /** RocksDB flushes as it closes. */
    @Override
    public void close() {
        long stamp = open.writeLock();
        try {
            closed = true;
            release();
        } finally {
            open.unlockWrite(stamp);
        }
    }

    private Options options(String name, Map<String, Object> streamsSettings) {
        LRUCache cache = own(new LRUCache(50L << 20));
        Options options = own(new Options())
                .setTableFormatConfig(new BlockBasedTableConfig()
                        .setBlockCache(cache)
                        .setBlockSize(4_096)
                        .setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash)
                        .setBlockRestartInterval(4)
                        .setFilterPolicy(own(new BloomFilter())))
                .setMemtablePrefixBloomSizeRatio(0.02)
                .setMemtableWholeKeyFiltering(true)
                .setWriteBufferSize(16L << 20)
                .setMaxWriteBufferNumber(3)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setCompactionStyle(CompactionStyle.UNIVERSAL)
                .setCreateIfMissing(true)
                .setCreateMissingColumnFamilies(true)
                .setInfoLogLevel(InfoLogLevel.ERROR_LEVEL)
                .setIncreaseParallelism(Math.max(2, Runtime.getRuntime().availableProcessors()));
        Class<?> type = NewKeyStores.replacementIn(streamsSettings);
        if (type != null) {
            RocksDBConfigSetter setter = BeanUtils.instantiateClass(type, RocksDBConfigSetter.class);
            setter.setConfig(name, options, streamsSettings);
            resources.push(() -> setter.close(name, options));
        } else {
            // The user's setter may bound all memory with a cache of its own, which this one would escape.
            options.setRowCache(cache);
        }
        return options;
    }

    private ColumnFamilyDescriptor describe(Space space) {
        return new ColumnFamilyDescriptor(space.name().getBytes(UTF_8), family);
    }

    private <T extends AutoCloseable> T own(T resource) {
        resources.push(resource);
        return resource;
    }

    private void release() {
        while (!resources.isEmpty()) {
            ThrowingConsumer.of(AutoCloseable::close).accept(resources.pop());
        }
    }

    private <T extends @Nullable Object> T use(Operation<T> operation) {
        long stamp = open.readLock();
        try {
            if (closed) {
                throw new InvalidStateStoreException("The store has closed");
            }
            return operation.run();
        } catch (RocksDBException ex) {
            throw new ProcessorStateException(ex);
        } finally {
            open.unlockRead(stamp);
        }
    }

    private interface Operation<T extends @Nullable Object> {
        T run() throws RocksDBException;
    }
}
