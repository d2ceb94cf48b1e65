package io.tributary.topology.internal.rows;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.HeaderSets;
import io.tributary.plan.internal.State;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepLogic;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.topology.internal.StepNode;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.streams.processor.api.Record;

/** The way to a step's topics for results that may share their keys: through the task of each key, which knows all its claims. */
public record ClaimedTopics(Sink transfer, LoggedStore store) {

    public static ClaimedTopics wire(StepNode node) {
        LoggedStore store = node.state().store(State.CLAIMS);
        Sink transfer = node.repartitionResults(State.CLAIMED, far -> {
            Map<String, Sink> sinks = far.planned().step().outputs().stream()
                    .map(output -> far.sink(output.name()))
                    .collect(Collectors.toMap(Sink::topic, sink -> sink));
            far.process(task -> new Writer(task, new Claims(store, task), sinks), store);
        });
        return new ClaimedTopics(transfer, store);
    }

    /** What to send in place of a record for one of the topics. It throws for all that could fail on the far side. */
    public CheckedRecord claim(CheckedRecord checked, byte[] row, long now) {
        Record<byte[], Object> record = checked.record();
        byte[] claim = new Claim(
                        checked.sink().topic(), row, (byte[]) record.value(), record.timestamp(), record.headers())
                .toBytes();
        return new CheckedRecord(
                transfer, transfer.record(record.key(), store.checked(Claims.ANY_KEY, claim), now, HeaderSets.empty()));
    }

    private record Writer(StepTask task, Claims claims, Map<String, Sink> sinks) implements StepLogic {

        @Override
        public Outcome process(StepRecord record) {
            byte[] key = requireNonNull(record.keyBytes());
            byte[] bytes = requireNonNull(record.source().value());
            Claim claim = Claim.fromBytes(bytes);
            Sink sink = sinks.get(claim.topic());
            if (sink == null) {
                throw new RecordFailure(
                        DeadLetterReason.UNWRITABLE_OUTPUT,
                        "The step no longer writes to '" + claim.topic() + "'",
                        null,
                        null);
            }
            byte[] id = claims.idOf(claim.topic(), key);
            if (claim.value() != null) {
                claims.put(id, claim.row(), bytes);
                write(sink, key, claim, claim.timestamp());
            } else if (claims.remove(id, claim.row())) {
                byte[] next = claims.current(id);
                write(sink, key, next == null ? claim : Claim.fromBytes(next), claim.timestamp());
            }
            return Outcome.Ended.NOT_CALLED;
        }

        private void write(Sink sink, byte[] key, Claim claim, long timestamp) {
            long accepted = sink.limit().accepts(timestamp) ? timestamp : task.now();
            task.send(new CheckedRecord(sink, new Record<>(key, claim.value(), accepted, claim.headers())));
        }
    }
}
