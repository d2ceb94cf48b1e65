package io.tributary.view.internal;

import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicRecords;
import io.tributary.table.internal.follow.FollowedTables;
import io.tributary.table.internal.follow.LookupSource;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Where the result of one row of a view comes from. It is read from the view's changelog, so any instance can tell.
 *
 * @param isBehind whether a lookup would find something else now, so that the result is about to change
 */
public record RowOrigins(@Nullable String input, boolean isBehind, List<Step> steps) {

    private static final int MOST = 20;

    /** Several rows can have one key behind a split. */
    static List<RowOrigins> of(View view, Predicate<byte[]> isKey, TopicRecords topics) {
        Map<Bytes, byte[]> stored = new TreeMap<>();
        topics.scan(view.store.changelog(), new HashMap<>(), record -> {
            Bytes id = Bytes.wrap(record.key());
            if (!Arrays.equals(record.key(), ViewNote.KEY) && isKey.test(ViewRow.keyIn(id))) {
                stored.compute(id, (same, before) -> record.value());
            }
            return true;
        });
        return stored.entrySet().stream()
                .map(entry -> ViewRow.fromBytes(entry.getKey(), entry.getValue(), view.members))
                .filter(row -> !row.gone)
                .limit(MOST)
                .map(row -> of(view, row))
                .toList();
    }

    private static RowOrigins of(View view, ViewRow row) {
        FollowedTables tables = view.tables.followed();
        return new RowOrigins(
                row.input == null
                        ? null
                        : Text.shown(view.inputs
                                .fromBytes(row.id, row.input)
                                .source()
                                .value()),
                row.due || row.isStale(tables),
                view.members.stream()
                        .map(member -> new Step(
                                member.node().spec().name(),
                                row.slots[member.number()].mayHaveResults(),
                                row.slots[member.number()].letter() != 0,
                                row.slots[member.number()].lookups().explain(tables)))
                        .toList());
    }

    /** What one of the view's steps has done for the row. */
    public record Step(String name, boolean hasResult, boolean hasLetter, List<LookupSource.Finding> lookups) {}
}
