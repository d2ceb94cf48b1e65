package io.tributary.table.internal.store;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Writes that are stored together, and can be read back before that. */
public final class Batch {

    private final Storage storage;
    private final Map<Storage.Space, Map<Bytes, byte @Nullable []>> writes = new HashMap<>();

    public Batch(Storage storage) {
        this.storage = storage;
    }

    /** A null value deletes. */
    public void put(Storage.Space space, Bytes key, byte @Nullable [] value) {
        writes.computeIfAbsent(space, unused -> new LinkedHashMap<>()).put(key, value);
    }

    public byte @Nullable [] get(Storage.Space space, Bytes key) {
        Map<Bytes, byte @Nullable []> written = writesTo(space);
        return written.containsKey(key) ? written.get(key) : storage.get(space, key.get());
    }

    Set<Storage.Space> spaces() {
        return writes.keySet();
    }

    public Map<Bytes, byte @Nullable []> writesTo(Storage.Space space) {
        return writes.getOrDefault(space, Map.of());
    }
}
