package io.tributary.table.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tributary.internal.Text;
import io.tributary.serde.internal.Codecs;
import io.tributary.serde.internal.TableKeys;
import io.tributary.table.TableNotReadyException;
import io.tributary.table.internal.store.StoredRow;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.ResolvableType;
import tools.jackson.databind.json.JsonMapper;

/**
 * Why a lookup by the table's key finds a row, or does not.
 *
 * @param outcome {@code found}, {@code absent}, {@code unreadable}, {@code other-format}, {@code not-a-key} or {@code loading}
 */
public record RowFinding(
        String outcome, String explanation, @Nullable String row) {

    /** The key is given as a person would type it: a text or a number as it is, and an object as JSON. */
    public static RowFinding of(Table table, String text, Codecs codecs) {
        ResolvableType type = table.keyType();
        Bytes key;
        try {
            TableKeys keys = type == null ? null : codecs.tableKeys(table.topic(), type);
            key = requireNonNull(
                    type == null || keys == null
                            ? table.lookupKey(null, text.getBytes(UTF_8))
                            : table.lookupKey(
                                    keys,
                                    keys.canonical(codecs.converter(type)
                                            .apply(
                                                    BeanUtils.isSimpleValueType(type.toClass())
                                                            ? text
                                                            : JsonMapper.shared()
                                                                    .readTree(text)))));
        } catch (RuntimeException ex) {
            return new RowFinding(
                    "not-a-key",
                    "The table's keys are of type " + type + ", and this is none: " + Text.cause(ex),
                    null);
        }
        try {
            byte[] stored = table.read(key);
            return stored == null ? absent(table) : present(table, stored);
        } catch (TableNotReadyException ex) {
            return new RowFinding("loading", "The table has not loaded yet on this instance.", null);
        }
    }

    private static RowFinding absent(Table table) {
        return table.missHint().isEmpty()
                ? new RowFinding(
                        "absent",
                        "The table has no row with this key. It was never written, or has been deleted.",
                        null)
                : new RowFinding("other-format", "The table has no row with this key" + table.missHint() + ".", null);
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
        return new RowFinding(
                "found",
                "The table has this row now. A record that missed it came before the row, and can be replayed.",
                row);
    }
}
