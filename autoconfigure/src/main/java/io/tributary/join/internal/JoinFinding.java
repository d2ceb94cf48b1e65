package io.tributary.join.internal;

import io.tributary.internal.Text;
import io.tributary.internal.storage.Ordering;
import io.tributary.join.Match;
import io.tributary.serde.internal.Codecs;
import io.tributary.table.internal.RowFinding;
import io.tributary.table.internal.Rows;
import io.tributary.table.internal.index.Index;
import io.tributary.table.internal.index.Neighbours;
import io.tributary.table.internal.index.Query;
import io.tributary.table.internal.index.RowKeys;
import io.tributary.table.internal.index.Validity;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** Makes a join's own lookup for a person, who has typed its key and its place in the ranges. */
public final class JoinFinding {

    /** Stands before the place that a miss was at, at the end of its message. */
    public static final String AT = ", which is ";

    private static final int SHOWN = 20;

    private JoinFinding() {}

    /** A join with only ranges takes the key for the place. */
    public static RowFinding of(JoinStep step, String key, String at, Codecs codecs) {
        IndexedJoin join = step.indexed();
        if (join == null) {
            return RowFinding.of(
                    step.declaredTables()
                            .rows(step.table(), null, step.rowType())
                            .table(),
                    key,
                    codecs);
        }
        Rows rows = step.declaredTables().rows(step.table(), join.tableKeyType(), join.rowType());
        Index index = rows.table().index(rows, join.keys(), join.validity());
        Query query;
        try {
            Validity ranges = join.validity();
            ResolvableType place = ranges == null || ranges.ordering() == Ordering.NUMBER
                    ? ResolvableType.forClass(BigDecimal.class)
                    : ranges.type();
            query = new Query(
                    join.hasOnlyRanges()
                            ? new byte[0]
                            : RowKeys.encode(RowFinding.typed(key, join.keys().type(), codecs)),
                    step.settings().match() == Match.LONGEST_PREFIX,
                    ranges == null
                            ? new byte[0]
                            : ranges.ordering()
                                    .encode(RowFinding.typed(join.hasOnlyRanges() ? key : at, place, codecs)),
                    SHOWN);
        } catch (RuntimeException ex) {
            return new RowFinding("not-a-key", "The join cannot look this up: " + Text.cause(ex), null);
        }
        List<Object> found = index.find(query);
        if (found.isEmpty()) {
            Neighbours<Object> near = index.around(query);
            return new RowFinding(
                    "absent",
                    "No row of '" + step.table().topic() + "' matches.",
                    null,
                    shown(near.before()),
                    shown(near.after()));
        }
        boolean isAmbiguous = found.size() > 1 && !join.takesList();
        return new RowFinding(
                isAmbiguous ? "ambiguous" : "found",
                isAmbiguous ? "Several rows match now, and the join takes one." : "The join finds this now.",
                found.stream().map(Text::line).collect(Collectors.joining("\n")));
    }

    private static @Nullable String shown(@Nullable Object row) {
        return row == null ? null : Text.line(row);
    }
}
