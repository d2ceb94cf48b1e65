package io.tributary.table.internal.index;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Text;
import io.tributary.internal.storage.Ordering;
import io.tributary.table.internal.store.RowReading;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says under which keys and for which range a row is found. */
record IndexEntries(RowKeys keys, @Nullable Validity validity, IndexedRows rows, RowReading reading) {

    /** Throws whatever the row's deserializer or the user's mapper does. */
    List<Entry> of(byte[] tableKey, byte @Nullable [] stored) {
        Object row = stored == null ? null : rows.decode(stored);
        if (row == null) {
            return List.of();
        }
        List<byte[]> found = keys.of(keys.needsTableKey() ? reading.decodeKey(tableKey) : null, row);
        if (found.isEmpty()) {
            return List.of();
        }
        Version version = version(row, tableKey, requireNonNull(stored).length);
        return found.size() == 1
                ? List.of(new Entry(found.get(0), version))
                : found.stream().map(key -> new Entry(key, version)).toList();
    }

    /** A query as a person reads it. */
    String shown(Query query) {
        Ordering ordering = Ordering.of(keys.type().toClass());
        String key = ordering == Ordering.NUMBER || ordering == Ordering.INSTANT
                ? ordering.shown(query.key())
                : String.valueOf(Text.shown(query.key()));
        return ((keys.name().isEmpty() ? "" : keys.name() + (query.longestPrefix() ? " as a prefix of " : " = ") + key)
                        + (validity == null ? "" : " at " + validity.ordering().shown(query.at())))
                .strip();
    }

    private Version version(Object row, byte[] tableKey, int bytes) {
        if (validity == null) {
            return new Version(Version.ALWAYS, null, tableKey, bytes);
        }
        Object until = validity.until().apply(row);
        return new Version(
                Ordering.inverted(validity.ordering()
                        .encode(requireNonNull(validity.from().apply(row), "Its validFrom is null"))),
                until == null ? null : validity.ordering().encode(until),
                tableKey,
                bytes);
    }

    record Entry(byte[] key, Version version) {
        byte[] storedKey() {
            return Version.position(key, version.from, version.tableKey);
        }
    }
}
