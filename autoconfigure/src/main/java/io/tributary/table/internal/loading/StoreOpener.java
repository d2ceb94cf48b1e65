package io.tributary.table.internal.loading;

import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicLimit;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.streams.internal.StartContext;
import io.tributary.table.internal.Table;
import io.tributary.table.internal.store.Checkpoint;
import io.tributary.table.internal.store.Landmark;
import io.tributary.table.internal.store.MemoryStorage;
import io.tributary.table.internal.store.ReleasedStore;
import io.tributary.table.internal.store.RocksStorage;
import io.tributary.table.internal.store.RowStore;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;

/** Opens a table's store for its topic as that is now. One that could be silently wrong is emptied first. */
record StoreOpener(
        Table table,
        TopicDescription topic,
        StartContext start,
        ConfiguredStreams streams,
        Map<Integer, Long> starts,
        Map<Integer, Long> ends) {

    private static final Logger log = LoggerFactory.getLogger(StoreOpener.class);

    RowStore open() {
        ReleasedStore released = new ReleasedStore(
                start.state().directory().resolve("global/rocksdb/table_" + topic.name()), topic.name());
        RowStore store = table.settings().store() == TopicSettings.Store.MEMORY
                ? resumed(new RowStore(new MemoryStorage(), table.reading()), fresh())
                : openOnDisk(released);
        FileSystemUtils.deleteRecursively(released.directory().toFile());
        // The second release built indexes here at each start.
        FileSystemUtils.deleteRecursively(start.state()
                .directory()
                .resolve("indexes")
                .resolve(topic.name())
                .toFile());
        return store;
    }

    private RowStore openOnDisk(ReleasedStore released) {
        RowStore store = null;
        String fault;
        try {
            store = onDisk();
            Checkpoint checkpoint = store.storedCheckpoint();
            if (checkpoint == null
                    && released.exists()
                    && start.state().hasGlobalStoreOf(topic.name(), topic.topicId())) {
                checkpoint = takeOver(released, store);
            }
            if (checkpoint == null && store.size() == 0) {
                return resumed(store, fresh());
            }
            fault = checkpoint == null ? "nothing tells how far it was filled" : whyUnusable(checkpoint);
            if (checkpoint != null && fault == null) {
                return resumed(store, checkpoint);
            }
        } catch (ProcessorStateException | IllegalStateException ex) {
            if (String.valueOf(ex.getMessage()).contains("LOCK")) {
                throw start.state().inUse();
            }
            fault = "it cannot be read: " + Text.cause(ex);
        } catch (RuntimeException ex) {
            if (store != null) {
                store.close();
            }
            throw ex;
        }
        log.warn("Rebuilding the table '{}' from its topic, as {}.", topic.name(), fault);
        if (store != null) {
            store.close();
        }
        FileSystemUtils.deleteRecursively(directory().toFile());
        return resumed(onDisk(), fresh());
    }

    /** Null if that release has not read every partition. */
    private @Nullable Checkpoint takeOver(ReleasedStore released, RowStore store) {
        long written = released.directory().toFile().lastModified();
        Map<Integer, Long> offsets = released.copyTo(store);
        return offsets.keySet().equals(ends.keySet())
                ? new Checkpoint(topic.topicId().toString(), table.reading().toString(), written, false, offsets)
                : null;
    }

    private @Nullable String whyUnusable(Checkpoint checkpoint) {
        if (!checkpoint.topicId().equals(topic.topicId().toString())) {
            return "the topic has been re-created";
        }
        if (!checkpoint.reading().equals(table.reading().toString())) {
            return "its keys or rows are now read differently";
        }
        if (checkpoint.offsets().entrySet().stream()
                .anyMatch(at -> at.getValue() < starts.getOrDefault(at.getKey(), 0L)
                        || at.getValue() > ends.getOrDefault(at.getKey(), 0L))) {
            return "the topic no longer has the offset that it had got to";
        }
        if (!checkpoint.landmarks().entrySet().stream().allMatch(last -> stands(last.getKey(), last.getValue()))) {
            return "the last record that it has read is no longer in the topic, whose log may have been cut back";
        }
        long away = System.currentTimeMillis() - checkpoint.currentAt();
        return !checkpoint.offsets().equals(ends) && away > deleteRetention()
                ? "it was last current longer ago than the topic's delete.retention.ms, and may have missed deletes"
                : null;
    }

    /** One that compaction has taken counts as lost too, which costs no more than a load. */
    private boolean stands(int partition, Landmark landmark) {
        return landmark.offset() < starts.getOrDefault(partition, 0L)
                || start.records().read(topic.name(), partition, List.of(landmark.offset())).stream()
                        .map(Landmark::of)
                        .anyMatch(landmark::equals);
    }

    private long deleteRetention() {
        return TopicLimit.deleteRetention(start.cluster().configuration(ConfigResource.Type.TOPIC, topic.name()));
    }

    private RowStore resumed(RowStore store, Checkpoint checkpoint) {
        store.resumeAt(checkpoint);
        starts.forEach((partition, offset) -> {
            if (!store.offsets().containsKey(partition)) {
                store.addPartition(partition, offset);
            }
        });
        store.sampleKeys();
        return store;
    }

    private Checkpoint fresh() {
        return new Checkpoint(topic.topicId().toString(), "", System.currentTimeMillis(), false, starts);
    }

    private RowStore onDisk() {
        return new RowStore(new RocksStorage(directory(), "table_" + topic.name(), streams.values()), table.reading());
    }

    private Path directory() {
        return start.state().directory().resolve("tables").resolve(topic.name());
    }
}
