package io.tributary.topology.internal.shape;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.Origin;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.ResultWriter;
import io.tributary.runtime.internal.records.Sink;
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
public record Outputs(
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
        return claiming(forTopics(result, isRow), result);
    }

    /** The records as their topics will have them. */
    public List<CheckedRecord> forTopics(StepRecord result, boolean isRow) {
        return writers.isEmpty()
                ? List.of()
                : RecordFailure.guard(DeadLetterReason.UNWRITABLE_OUTPUT, () -> encodeAll(result, isRow));
    }

    /** What must be sent for the topics to get those records. */
    public List<CheckedRecord> claiming(List<CheckedRecord> records, StepRecord result) {
        Origin origin = result.source().origin();
        ClaimedTopics topics = claimed;
        return topics == null || !origin.hasRow()
                ? records
                : RecordFailure.guard(
                        DeadLetterReason.UNWRITABLE_OUTPUT,
                        () -> records.stream()
                                .map(record -> takesRows(record.sink())
                                                && record.record().key() != null
                                        ? topics.claim(record, origin.row(), task.now())
                                        : record)
                                .toList());
    }

    private List<CheckedRecord> encodeAll(StepRecord result, boolean isRow) {
        Object value = result.value();
        String chosen = value == null || routing == null ? null : routing.apply(value);
        List<CheckedRecord> records = new ArrayList<>(writers.size());
        for (ResultWriter writer : writers) {
            if (value != null && (chosen == null || chosen.equals(writer.sink().topic()))) {
                records.add(writer.encode(result));
            } else if ((value == null || isRow) && takesRows(writer.sink())) {
                records.add(writer.encode(result.withValue(null)));
            }
        }
        return records;
    }

    private boolean takesRows(Sink sink) {
        return !task.flow().eventTopics().contains(sink.topic());
    }
}
