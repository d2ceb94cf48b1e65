package io.tributary.table.internal.store;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table on the heap. */
public final class MemoryStorage implements Storage {

    private final List<NavigableMap<byte[], byte[]>> spaces = Stream.of(Space.values())
            .<NavigableMap<byte[], byte[]>>map(space -> new ConcurrentSkipListMap<>(Arrays::compareUnsigned))
            .toList();

    @Override
    public byte @Nullable [] get(Space space, byte[] key) {
        return of(space).get(key);
    }

    @Override
    public void write(Batch batch) {
        for (Space space : Space.values()) {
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
    public void close() {}

    @SuppressWarnings("EnumOrdinal")
    private NavigableMap<byte[], byte[]> of(Space space) {
        return spaces.get(space.ordinal());
    }
}
