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
import org.apache.kafka.common.header.Headers;

/** Takes the results of one step to the task of their key, through a topic, in the form of held records. */
public record Repartition(Sink sink, StoredRecords records) {

    /** The logic before the topic. A record is counted on the far side, unless it fails here. */
    public StepLogic sender(StepTask task) {
        return new StepLogic() {
            @Override
            public Outcome process(StepRecord record) {
                task.send(RecordFailure.guard(DeadLetterReason.UNWRITABLE_OUTPUT, () -> encode(record, task.now())));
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

    private CheckedRecord encode(StepRecord arrived, long now) {
        Replay replay = arrived.source().replay();
        StepRecord record = replay != null && replay.resumesAtItsStep()
                ? arrived.withKey(null, replay.wanted().input(), arrived.headers())
                        .withValue(null)
                : arrived;
        // Kafka drops a record without a key before a repartition topic, and such a record may go to any task.
        byte[] key = record.keyBytes() != null
                ? record.keyBytes()
                : record.source().toString().getBytes(UTF_8);
        Headers none = HeaderSets.empty();
        SourceRecord source = record.source();
        byte[] whole = toBytes(record, source.forOneOf(source.copies()));
        return new CheckedRecord(
                sink,
                sink.record(
                        key,
                        sink.limit().fits(key, whole, none) ? whole : toBytes(record, source.coordinates()),
                        now,
                        none));
    }
}
