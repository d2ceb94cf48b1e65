package io.tributary.table.internal.store;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** A table on the heap. */
public final class MemoryStorage implements Storage {

    private final Map<Space, NavigableMap<byte[], byte[]>> spaces = new ConcurrentHashMap<>();

    public MemoryStorage() {
        Space.OF_TABLE.forEach(this::create);
    }

    @Override
    public byte @Nullable [] get(Space space, byte[] key) {
        return of(space).get(key);
    }

    @Override
    public void write(Batch batch) {
        for (Space space : batch.spaces()) {
            batch.writesTo(space).forEach((key, value) -> {
                if (value == null) {
                    of(space).remove(key.get());
                } else {
                    of(space).put(key.get(), value);
                }
            });
        }
    }

    @Override
    public void scan(Space space, byte[] from, BiPredicate<byte[], byte[]> visitor) {
        for (Map.Entry<byte[], byte[]> entry : of(space).tailMap(from, true).entrySet()) {
            if (!visitor.test(entry.getKey(), entry.getValue())) {
                return;
            }
        }
    }

    @Override
    public long count(Space space) {
        return of(space).size();
    }

    @Override
    public Set<Space> spaces() {
        return Set.copyOf(spaces.keySet());
    }

    @Override
    public void create(Space space) {
        spaces.put(space, new ConcurrentSkipListMap<>(Arrays::compareUnsigned));
    }

    @Override
    public void drop(Space space) {
        spaces.remove(space);
    }

    @Override
    public void close() {}

    private NavigableMap<byte[], byte[]> of(Space space) {
        return requireNonNull(spaces.get(space));
    }
}
