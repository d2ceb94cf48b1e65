package io.tributary.runtime.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.Replay;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.HeaderSets;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.function.BiFunction;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Takes the results of one step to the task of their key, through a topic, in the form of held records.
 *
 * @param gathering gives what a record without a key is partitioned by, and with {@code gathersAll} any record
 */
public record Repartition(
        Sink sink,
        StoredRecords records,
        @Nullable BiFunction<StepTask, StepRecord, byte[]> gathering,
        boolean gathersAll) {

    /** The logic before the topic. A record is counted on the far side, unless it fails here. */
    public StepLogic sender(StepTask task) {
        return senderOfKeyless(task, null);
    }

    /** The same, but records that have a key go straight to the processor of that name, if one is given. */
    public StepLogic senderOfKeyless(StepTask task, @Nullable String bypass) {
        return new StepLogic() {
            @Override
            public Outcome process(StepRecord record) {
                if (bypass != null && record.keyBytes() != null) {
                    task.context()
                            .forward(
                                    new Record<>(record.keyBytes(), record, record.timestamp(), record.headers()),
                                    bypass);
                } else {
                    task.send(RecordFailure.guard(DeadLetterReason.UNWRITABLE_OUTPUT, () -> encode(record, task)));
                }
                return Outcome.Ended.NOT_CALLED;
            }

            @Override
            public void giveUp(StepTask same, StepRecord record, RecordFailure failure) {
                task.deadLetter(record, failure);
                task.stats().events().add(StepStats.Event.IN);
            }
        };
    }

    public StepRecord receive(SourceRecord transferred) {
        return records.fromBytes(requireNonNull(transferred.value()));
    }

    private byte[] toBytes(StepRecord record, SourceRecord source) {
        return records.toBytes(record.withSource(source));
    }

    private CheckedRecord encode(StepRecord arrived, StepTask task) {
        Replay replay = arrived.source().replay();
        StepRecord record = replay != null && replay.resumesAtItsStep()
                ? arrived.withKey(null, replay.wanted().input(), arrived.headers())
                        .withValue(null)
                : arrived;
        // Kafka drops a record without a key before a repartition topic, and such a record may go to any task.
        boolean isGathered =
                gathering != null && (gathersAll || record.keyBytes() == null) && !task.isRebuilding(record);
        byte[] key = isGathered
                ? requireNonNull(gathering).apply(task, record)
                : record.keyBytes() != null
                        ? record.keyBytes()
                        : record.source().toString().getBytes(UTF_8);
        Headers none = HeaderSets.empty();
        SourceRecord source = record.source();
        byte[] whole = toBytes(record, source.forOneOf(source.copies()));
        return new CheckedRecord(
                sink,
                sink.record(
                        key,
                        records.values() == null || sink.limit().fits(key, whole, none)
                                ? whole
                                : toBytes(record, source.coordinates()),
                        task.now(),
                        none));
    }
}
