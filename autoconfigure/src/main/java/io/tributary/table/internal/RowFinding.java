package io.tributary.table.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tributary.internal.Text;
import io.tributary.serde.internal.Codecs;
import io.tributary.serde.internal.TableKeys;
import io.tributary.table.TableNotReadyException;
import io.tributary.table.internal.index.Neighbours;
import io.tributary.table.internal.store.RowStore;
import io.tributary.table.internal.store.StoredRow;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.ResolvableType;
import tools.jackson.databind.json.JsonMapper;

/**
 * Why a lookup finds a row, or does not.
 *
 * @param outcome {@code found}, {@code absent}, {@code unreadable}, {@code other-format}, {@code not-a-key} or {@code loading}
 * @param before the nearest row on one side of a miss
 */
public record RowFinding(
        String outcome,
        String explanation,
        @Nullable String row,
        @Nullable String before,
        @Nullable String after) {

    public RowFinding(String outcome, String explanation, @Nullable String row) {
        this(outcome, explanation, row, null, null);
    }

    /** A value as a person would type it: a text or a number as it is, and an object as JSON. */
    public static Object typed(String text, ResolvableType type, Codecs codecs) {
        String record = type.toClass().getSimpleName() + "[";
        if (text.startsWith(record) && text.endsWith("]")) { // as a dead letter has a record
            return codecs.converter(type)
                    .apply(Stream.of(text.substring(record.length(), text.length() - 1)
                                    .split(", (?=\\w+=)", -1))
                            .map(part -> part.split("=", 2))
                            .collect(Collectors.toMap(part -> part[0], part -> part[part.length - 1])));
        }
        return codecs.converter(type)
                .apply(
                        BeanUtils.isSimpleValueType(type.toClass())
                                ? text
                                : JsonMapper.shared().readTree(text));
    }

    public static RowFinding of(Table table, String text, Codecs codecs) {
        ResolvableType type = table.keyType();
        Bytes key;
        try {
            TableKeys keys = type == null ? null : codecs.tableKeys(table.topic(), type);
            key = requireNonNull(
                    type == null || keys == null
                            ? table.lookupKey(null, text.getBytes(UTF_8))
                            : table.lookupKey(keys, keys.canonical(typed(text, type, codecs))));
        } catch (RuntimeException ex) {
            return new RowFinding(
                    "not-a-key",
                    "The table's keys are of type " + type + ", and this is none: " + Text.cause(ex),
                    null);
        }
        try {
            byte[] stored = table.read(key);
            return stored == null ? absent(table, key) : present(table, stored);
        } catch (TableNotReadyException ex) {
            return new RowFinding("loading", "The table has not loaded yet on this instance.", null);
        }
    }

    private static RowFinding absent(Table table, Bytes key) {
        Neighbours<KeyValue<byte[], byte[]>> near = new Neighbours<>();
        Iterator<KeyValue<byte[], byte[]>> rows = table.requireLoaded().rowsFrom(new byte[0]);
        for (boolean goesOn = true; goesOn && rows.hasNext(); ) {
            KeyValue<byte[], byte[]> row = rows.next();
            goesOn = near.offer(Bytes.wrap(row.key).compareTo(key) < 0, List.of(Bytes.wrap(row.key)), row);
        }
        return new RowFinding(
                table.missHint().isEmpty() ? "absent" : "other-format",
                "The table has no row with this key" + table.missHint() + ".",
                null,
                shown(near.before()),
                shown(near.after()));
    }

    private static @Nullable String shown(@Nullable KeyValue<byte[], byte[]> row) {
        return row == null
                ? null
                : Text.shown(row.key) + ": "
                        + Text.shown(
                                StoredRow.fromBytes(RowStore.rowIn(row.value)).value());
    }

    private static RowFinding present(Table table, byte[] stored) {
        String row = Text.shown(StoredRow.fromBytes(stored).value());
        for (Rows view : table.views()) {
            try {
                if (view.decode(stored.clone()) == null) {
                    return new RowFinding("absent", "The latest record with this key stands for a delete.", row);
                }
            } catch (RuntimeException ex) {
                return new RowFinding(
                        "unreadable", "The row is not a readable " + view.type() + ": " + Text.cause(ex), row);
            }
        }
        return new RowFinding("found", "The table has this row now.", row);
    }
}
