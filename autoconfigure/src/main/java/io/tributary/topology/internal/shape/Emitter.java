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
import io.tributary.runtime.internal.records.ResultWriter;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.Codec;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.jspecify.annotations.Nullable;

/** Ends the records of a join or function in one task. Everything that follows from a record is written, or none of it. */
public final class Emitter {
    private final StepTask task;
    private final Unwrapping unwrapping;
    private final @Nullable Rekeying rekeying;
    private final List<ResultWriter> writers;
    private final @Nullable Function<Object, ResultWriter> routing;
    private final boolean passesDeletes;

    Emitter(
            StepTask task,
            Unwrapping unwrapping,
            @Nullable Rekeying rekeying,
            List<ResultWriter> writers,
            @Nullable Function<Object, ResultWriter> routing) {
        this.task = task;
        this.unwrapping = unwrapping;
        this.rekeying = rekeying;
        this.writers = writers;
        this.routing = routing;
        this.passesDeletes = task.followers().takeDeletes();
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
                withdraw(input);
                drop(input, DropReason.FILTERED, task.forwardEmpty(input) || passes(input));
                return;
            }
            result = unwrapping.optional() ? maybe.get() : returned;
        }
        StepRecord record = toRecord.apply(input, result);
        if (rekeying != null && record.value() == null) {
            drop(record, DropReason.NULL_VALUE, false);
        } else {
            StepRecord keyed = rekeyed(record);
            write(keyed);
            task.forward(keyed);
            task.passed();
        }
    }

    /** Ends a record that has no value. */
    public Outcome delete(StepRecord record) {
        withdraw(record);
        if (passes(record)) {
            task.passed();
        } else {
            drop(record, DropReason.NULL_VALUE, false);
        }
        return Outcome.Ended.NOT_CALLED;
    }

    /** Ends a record that has no result. */
    public void discard(StepRecord record, DropReason reason) {
        withdraw(record);
        drop(record, reason, passes(record));
    }

    /** Whether a delete with this record's key would go on. */
    public boolean passes(StepRecord record) {
        return passesDeletes && record.keyBytes() != null;
    }

    /** Where deletes pass, the result of the record's earlier version must go. */
    private void withdraw(StepRecord record) {
        if (passes(record)) {
            write(record.withValue(null));
            task.forwardDelete(record.withValue(null));
        }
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
        if (elements.isEmpty() && !task.isRebuilding(input)) {
            task.drop(DropReason.FILTERED);
            return;
        }
        List<StepRecord> results = elements.stream().map(this::rekeyed).toList();
        if (task.isRebuilding(input)) {
            // The other elements did not fail, or are dead letters of their own.
            task.forward(Elements.replayed(input.source(), results));
        } else {
            results.stream().flatMap(result -> encode(result).stream()).toList().forEach(task::send);
            if (task.followers().exist()) {
                Elements.numbered(results).forEach(task::forward);
            }
            task.stats().events().add(StepStats.Event.PUBLISHED, results.size());
        }
        task.passed();
    }

    private void write(StepRecord result) {
        if (!writers.isEmpty() && !task.isRebuilding(result)) {
            encode(result).forEach(task::send);
        }
    }

    /** A row may have been on another route before, so where deletes pass, each of the others gets one. */
    private List<CheckedRecord> encode(StepRecord result) {
        return RecordFailure.guard(DeadLetterReason.UNWRITABLE_OUTPUT, () -> {
            Object value = result.value();
            if (routing == null) {
                return writers.isEmpty() ? List.of() : List.of(writers.get(0).encode(result));
            }
            String chosen = value == null ? null : routing.apply(value).sink().topic();
            return writers.stream()
                    .filter(writer -> chosen == null
                            || passes(result)
                            || writer.sink().topic().equals(chosen))
                    .map(writer ->
                            writer.encode(writer.sink().topic().equals(chosen) ? result : result.withValue(null)))
                    .toList();
        });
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
