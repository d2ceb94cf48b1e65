package io.tributary.topology.internal.shape;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.Origin;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.ResultWriter;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.topology.internal.rows.ClaimedTopics;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A step's topics, in one task.
 *
 * @param routing gives the topic for a result; null if there is only one
 * @param claimed null unless several rows can claim one key
 */
record Outputs(
        StepTask task,
        List<ResultWriter> writers,
        @Nullable Function<Object, String> routing,

        @Nullable ClaimedTopics claimed) {

    /**
     * What must be sent for a result or a delete.
     *
     * @param isRow whether it may have been on another route before, so that each of the others gets a delete
     */
    List<CheckedRecord> encode(StepRecord result, boolean isRow) {
        return writers.isEmpty()
                ? List.of()
                : RecordFailure.guard(DeadLetterReason.UNWRITABLE_OUTPUT, () -> encodeAll(result, isRow));
    }

    private List<CheckedRecord> encodeAll(StepRecord result, boolean isRow) {
        Object value = result.value();
        String chosen = value == null || routing == null ? null : routing.apply(value);
        List<CheckedRecord> records = new ArrayList<>(writers.size());
        for (ResultWriter writer : writers) {
            String topic = writer.sink().topic();
            boolean takesRows = !task.flow().eventTopics().contains(topic);
            if (value != null && (chosen == null || chosen.equals(topic))) {
                records.add(claim(writer.encode(result), result, takesRows));
            } else if (takesRows && (value == null || isRow)) {
                records.add(claim(writer.encode(result.withValue(null)), result, true));
            }
        }
        return records;
    }

    private CheckedRecord claim(CheckedRecord record, StepRecord result, boolean takesRows) {
        Origin origin = result.source().origin();
        return claimed != null
                        && takesRows
                        && origin.hasRow()
                        && record.record().key() != null
                ? claimed.claim(record, origin.row(), task.now())
                : record;
    }
}
