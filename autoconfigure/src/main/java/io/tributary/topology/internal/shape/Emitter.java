package io.tributary.topology.internal.shape;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.HeaderSets;
import io.tributary.runtime.internal.DropReason;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepStats;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.Codec;
import io.tributary.topology.internal.rows.ProducedKeys;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.jspecify.annotations.Nullable;

/** Ends the records of a join or function in one task. Everything that follows from a record is written, or none of it. */
public final class Emitter {

    private final StepTask task;
    private final Unwrapping unwrapping;
    private final @Nullable Rekeying rekeying;
    private final Outputs outputs;
    private final @Nullable ProducedKeys produced;
    private final @Nullable Publisher publisher;
    private final boolean passesDeletes;

    Emitter(
            StepTask task,
            Unwrapping unwrapping,
            @Nullable Rekeying rekeying,
            Outputs outputs,
            @Nullable ProducedKeys produced,
            @Nullable Publisher publisher) {
        this.publisher = publisher;
        this.task = task;
        this.unwrapping = unwrapping;
        this.rekeying = rekeying;
        this.outputs = outputs;
        this.produced = produced;
        this.passesDeletes = task.followers().takeDeletes();
    }

    /** One that leaves the last word to a publisher, but for a record that it only rebuilds. */
    public Emitter through(Publisher other) {
        return new Emitter(task, unwrapping, rekeying, outputs, produced, other);
    }

    public Outputs outputs() {
        return outputs;
    }

    /** See {@link Unwrapping#collect}. */
    public @Nullable Object collect(@Nullable Object returned) {
        return unwrapping.collect(returned);
    }

    /** Ends a record with what the step's code returned. {@code toRecord} makes a record of each result. */
    public void emit(
            StepRecord input,
            @Nullable Object returned,
            BiFunction<StepRecord, @Nullable Object, StepRecord> toRecord) {
        if (unwrapping.flatten()) {
            emitAll(
                    input,
                    RecordFailure.guard(
                            DeadLetterReason.STEP_FAILED,
                            () -> unwrapping.elementsOf(returned).stream()
                                    .map(element -> toRecord.apply(input, element))
                                    .toList()));
            return;
        }
        Object result = returned;
        if (returned instanceof Optional<?> maybe) {
            if (maybe.isEmpty()) {
                boolean isPublished = publisher != null && !task.isRebuilding(input);
                boolean withdrawn = withdraw(input, DropReason.FILTERED, true);
                drop(input, DropReason.FILTERED, isPublished || task.forwardEmpty(input) || withdrawn);
                return;
            }
            result = unwrapping.optional() ? maybe.get() : returned;
        }
        StepRecord record = toRecord.apply(input, result);
        if (rekeying == null && publisher == null) {
            write(record);
            task.forward(record);
            task.passed();
        } else if (record.value() == null) {
            discard(record, DropReason.NULL_VALUE);
        } else {
            emitAll(input, List.of(record));
        }
    }

    /** Ends a record that has no value. A sibling of a sealed type replaces a row, but is nothing to an event. */
    public Outcome delete(StepRecord record) {
        if (task.codecs().isSibling(record)) {
            drop(record, DropReason.FILTERED, task.flow().isRows() && withdraw(record, DropReason.FILTERED));
        } else if (withdraw(record, null)) {
            task.passed();
        } else {
            drop(record, DropReason.NULL_VALUE, false);
        }
        return Outcome.Ended.NOT_CALLED;
    }

    /** Ends a record that has no result. */
    public void discard(StepRecord record, DropReason reason) {
        drop(record, reason, withdraw(record, reason));
    }

    /** Whether a delete with this record's key would go on. */
    public boolean passes(StepRecord record) {
        return passesDeletes && record.keyBytes() != null;
    }

    /** Where deletes pass, the results of the record's earlier version must go. Returns whether they do. */
    public boolean withdraw(StepRecord record, @Nullable DropReason why) {
        return withdraw(record, why, false);
    }

    private boolean withdraw(StepRecord record, @Nullable DropReason why, boolean isEmpty) {
        if (!passes(record) || (produced != null && task.isRebuilding(record))) {
            return false;
        }
        if (produced != null) {
            publish(record, produced.change(record, List.of(), false), why, isEmpty);
        } else if (publisher != null && !task.isRebuilding(record)) {
            publish(
                    record,
                    new ProducedKeys.Change(List.of(), List.of(record.withValue(null)), () -> {}),
                    why,
                    isEmpty);
        } else {
            write(record.withValue(null));
            task.forwardDelete(record.withValue(null));
        }
        return true;
    }

    private void drop(StepRecord record, DropReason reason, boolean somethingGoesOn) {
        if (!somethingGoesOn && task.isRebuilding(record)) {
            throw new RecordFailure(
                    DeadLetterReason.STEP_FAILED,
                    "It now drops the record, which so does not reach the step that failed",
                    null,
                    null);
        }
        task.drop(reason);
    }

    private void emitAll(StepRecord input, List<StepRecord> elements) {
        boolean isRebuilding = task.isRebuilding(input);
        if (elements.isEmpty() && !isRebuilding) {
            discard(input, DropReason.FILTERED);
            return;
        }
        List<StepRecord> results = rekeying == null
                ? elements
                : elements.stream().map(this::rekeyed).toList();
        ProducedKeys.Change change = produced != null && passes(input)
                ? produced.change(input, results, isRebuilding)
                : new ProducedKeys.Change(results, List.of(), () -> {});
        DropReason withheld = null;
        if (isRebuilding) {
            // The other elements did not fail, or are dead letters of their own. A view has the current row, whose list
            // may be another.
            List<StepRecord> wanted = !unwrapping.flatten()
                    ? change.results()
                    : publisher != null
                            ? Elements.numbered(change.results())
                            : List.of(Elements.replayed(input.source(), change.results()));
            change.remember().run();
            wanted.forEach(task::forward);
        } else {
            withheld = publish(input, change, null, false);
        }
        if (withheld == null) {
            task.passed();
        } else {
            task.drop(withheld);
        }
    }

    /** Returns why nothing went on, or null. */
    private @Nullable DropReason publish(
            StepRecord input, ProducedKeys.Change change, @Nullable DropReason dropped, boolean isEmpty) {
        List<StepRecord> deletes = change.deletes().isEmpty()
                ? List.of()
                : change.deletes().stream()
                        .map(delete -> withDecodedKey(delete, input))
                        .toList();
        boolean numbers = unwrapping.flatten() && task.followers().exist();
        ProducedKeys.Change ready = new ProducedKeys.Change(
                numbers ? Elements.numbered(change.results()) : change.results(),
                numbers ? Elements.withdrawn(deletes) : deletes,
                change.remember());
        DropReason withheld = null;
        if (publisher != null) {
            withheld = publisher.publish(input, ready, dropped, isEmpty);
        } else {
            publishAll(ready);
        }
        if (unwrapping.flatten() && withheld == null) {
            task.stats().events().add(StepStats.Event.PUBLISHED, ready.results().size());
        }
        return withheld;
    }

    /** The deletes come last, so that a key which passes from one element to another is never missing. */
    private void publishAll(ProducedKeys.Change change) {
        List<CheckedRecord> records = Stream.concat(change.results().stream(), change.deletes().stream())
                .flatMap(result -> outputs.encode(result, passes(result)).stream())
                .toList();
        change.remember().run();
        records.forEach(task::send);
        change.results().forEach(task::forward);
        change.deletes().forEach(task::forwardDelete);
    }

    private void write(StepRecord result) {
        if (!task.isRebuilding(result)) {
            outputs.encode(result, passes(result)).forEach(task::send);
        }
    }

    private StepRecord withDecodedKey(StepRecord delete, StepRecord input) {
        Rekeying keys = rekeying;
        return keys == null
                ? delete.withKey(input.key(), delete.keyBytes(), delete.headers())
                : delete.withKey(
                        RecordFailure.guard(
                                DeadLetterReason.UNWRITABLE_OUTPUT,
                                () -> keys.codec().decode(delete.keyBytes())),
                        delete.keyBytes(),
                        HeaderSets.copyOf(delete.headers()).remove(HeaderSets.KEY_TYPE));
    }

    private StepRecord rekeyed(StepRecord result) {
        Rekeying keys = rekeying;
        if (keys == null) {
            return result;
        }
        Object key = RecordFailure.guard(
                DeadLetterReason.STEP_FAILED,
                () -> keys.mapper()
                        .apply(
                                task.codecs().keyForMapper(result),
                                requireNonNull(result.value(), "A delete cannot get a new key")));
        Headers headers = HeaderSets.copyOf(result.headers()).remove(HeaderSets.KEY_TYPE);
        return result.withKey(
                key,
                RecordFailure.guard(
                        DeadLetterReason.UNWRITABLE_OUTPUT, () -> keys.codec().encode(key)),
                headers);
    }

    record Rekeying(KeyValueMapper<Object, Object, Object> mapper, Codec codec) {}
}
