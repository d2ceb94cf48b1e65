package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import io.tributary.serde.internal.StoredRows;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.function.SingletonSupplier;

/** Gets an aggregate's rows from its topic or from the step before, and reads each one back just as it was counted. */
final class RowReader {
    /** The note of a row that came from a step. That of a topic's row is empty, or starts with a version. */
    private static final byte[] FROM_STEP = {0};

    /** Also for several topics, each of which may be read in its own way. */
    private final boolean followsStep;

    private final StoredRows ofTopic;
    private final Supplier<Codec> ofStep;
    private final Consumer<byte @Nullable []> keyless;

    RowReader(PlannedStep step, LoggedStore store, Codecs codecs) {
        ResolvableType type = step.spec().valueType();
        followsStep = step.previous() != null || step.sourceTopics().size() > 1;
        ofTopic = codecs.storedRows(followsStep ? store.changelog() : step.sourceTopic(), type);
        ofStep = SingletonSupplier.of(() -> codecs.state().stored(step.spec().toString(), store.changelog(), type));
        keyless = followsStep ? value -> {} : codecs.keylessRows(step.sourceTopic());
        if (followsStep) {
            Codec unused = ofStep.get(); // fails startup if the rows could not be read back
        }
    }

    /** Null for a delete. */
    @Nullable
    Object read(StepRecord record, StepTask task) {
        return followsStep
                ? task.codecs().decode(record).value()
                : RecordFailure.guard(
                        DeadLetterReason.UNREADABLE_RECORD,
                        () -> ofTopic.current()
                                .decode(record.source().value(), record.source().headers()));
    }

    CountedRow toStore(Object row, SourceRecord source) {
        return followsStep
                ? new CountedRow(requireNonNull(ofStep.get().encode(row)), FROM_STEP)
                : new CountedRow(requireNonNull(source.value()), ofTopic.note(source.headers()));
    }

    Object readBack(CountedRow row) {
        return requireNonNull(
                Arrays.equals(row.note(), FROM_STEP)
                        ? ofStep.get().decode(row.bytes())
                        : ofTopic.read(row.bytes(), row.note()),
                "A stored row is now read as null");
    }

    void reportKeyless(SourceRecord source) {
        keyless.accept(source.value());
    }
}
