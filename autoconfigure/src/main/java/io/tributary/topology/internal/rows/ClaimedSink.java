package io.tributary.topology.internal.rows;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.Origin;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.Replay;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.plan.internal.State;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepLogic;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.runtime.internal.records.Undecoded;
import io.tributary.serde.internal.Codec;
import io.tributary.topology.internal.StepNode;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Stands before a sink whose rows may share their keys, and gives it each key's current row. A replay gets that too. */
public final class ClaimedSink implements StepLogic {

    private final StepTask task;
    private final StepLogic sink;
    private final LoggedStore store;
    private final Claims claims;
    private final Codec values;

    private ClaimedSink(StepTask task, StepLogic sink, LoggedStore store, Codec values) {
        this.task = task;
        this.sink = sink;
        this.store = store;
        this.claims = new Claims(store, task);
        this.values = values;
    }

    public static void wire(StepNode node, Function<StepTask, StepLogic> sink) {
        LoggedStore store = node.state().store(State.CLAIMS);
        Codec values = node.codecs()
                .state()
                .stored(
                        node.spec().toString(),
                        store.changelog(),
                        node.planned().valueType());
        node.process(task -> new ClaimedSink(task, sink.apply(task), store, values), store);
    }

    @Override
    public Outcome process(StepRecord record) {
        return sink.process(record);
    }

    @Override
    public Consumer<StepRecord> intake(Consumer<StepRecord> runner) {
        return record -> {
            StepRecord admitted = null;
            try {
                admitted = admit(record);
            } catch (RecordFailure failure) {
                task.deadLetter(record, failure);
            }
            if (admitted != null) {
                runner.accept(admitted);
            }
        };
    }

    /** The record to go on with, or null if it has ended. */
    private @Nullable StepRecord admit(StepRecord record) {
        Replay replay = record.source().replay();
        if (replay != null && replay.resumesAtItsStep()) {
            return current(record.withKey(null, replay.wanted().input(), record.headers()));
        }
        byte[] key = record.keyBytes();
        Origin origin = record.source().origin();
        if (key == null || !origin.hasRow()) {
            return record;
        }
        byte[] id = claims.idOf("", key);
        if (record.value() != null) {
            claims.put(
                    id, origin.row(), RecordFailure.guard(DeadLetterReason.UNWRITABLE_OUTPUT, () -> toClaim(record)));
            return resumingHere(record);
        }
        if (claims.remove(id, origin.row())) {
            return current(record);
        }
        task.passed();
        return null;
    }

    private byte[] toClaim(StepRecord record) {
        byte[] value = record.value() instanceof Undecoded stored ? stored.bytes() : values.encode(record.value());
        return store.checked(
                Claims.ANY_KEY,
                new Claim("", record.source().origin().row(), value, record.timestamp(), record.headers()).toBytes());
    }

    private StepRecord current(StepRecord cause) {
        byte[] stored = claims.current(claims.idOf("", requireNonNull(cause.keyBytes())));
        if (stored == null) {
            return resumingHere(cause.withValue(null));
        }
        Claim claim = Claim.fromBytes(stored);
        return resumingHere(cause.withKey(null, cause.keyBytes(), claim.headers())
                .withValue(new Undecoded(claim.value(), () -> values.decode(claim.value()))));
    }

    private StepRecord resumingHere(StepRecord record) {
        SourceRecord source = record.source();
        return record.withSource(
                source.forOneOf(source.copies()).resumingAt(task.spec().name(), requireNonNull(record.keyBytes())));
    }
}
