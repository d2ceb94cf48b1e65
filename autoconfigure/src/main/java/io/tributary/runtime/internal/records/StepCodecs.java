package io.tributary.runtime.internal.records;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.HeaderSets;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.path.KeySelector;
import io.tributary.plan.internal.path.UndeclaredKey;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.function.SingletonSupplier;

/** Decodes what a step is given. */
public final class StepCodecs {
    private final @Nullable Codec keys;
    private final @Nullable Codec values;
    /** The codecs of the other topics, for a step that reads several. */
    private final Map<String, Codec> otherValues = new HashMap<>();

    private final Supplier<Codec> anyKeys;

    public StepCodecs(PlannedStep step, Codecs codecs) {
        ResolvableType keyType = step.keyType();
        anyKeys = SingletonSupplier.of(() -> codecs.anyKeys(step.keyTopic()));
        keys = keyType == null ? null : codecs.keys(step.keyTopic(), keyType);
        values = step.previous() == null ? codecs.values(step.sourceTopic(), step.valueType()) : null;
        for (String other : step.spec().sources().stream().skip(1).toList()) {
            codecs.requireAlikeKeys(step.spec().toString(), step.sourceTopic(), other);
            otherValues.put(other, codecs.values(other, step.valueType()));
        }
    }

    /** Decodes the value if it has come from a topic, and the key if no earlier step has. */
    public StepRecord decode(StepRecord record) {
        return RecordFailure.guard(DeadLetterReason.UNREADABLE_RECORD, () -> decodeUnguarded(record));
    }

    private StepRecord decodeUnguarded(StepRecord record) {
        boolean needsKey = keys != null && record.key() == null && record.keyBytes() != null;
        if (values == null && !needsKey && !(record.value() instanceof Undecoded)) {
            return record;
        }
        Headers headers = HeaderSets.copyOf(record.headers());
        Object key = keys != null && needsKey ? keys.decode(record.keyBytes(), headers) : record.key();
        Object value = values != null
                ? valuesOf(record, values).decode(record.source().value(), headers)
                : record.value() instanceof Undecoded stored ? stored.decoder().get() : record.value();
        HeaderSets.removeValueType(headers);
        return new StepRecord(record.source(), record.keyBytes(), key, value, record.timestamp(), headers);
    }

    /** Whether a decoded record has no value because it is another record of a sealed type. */
    public boolean isSibling(StepRecord record) {
        return values != null
                && valuesOf(record, values).isSibling(record.source().value());
    }

    /** The key alone, for a step that reads values in a way of its own. Null if the step declares no key type. */
    public @Nullable Object decodeKey(StepRecord record) {
        return keys == null || record.key() != null
                ? record.key()
                : RecordFailure.guard(
                        DeadLetterReason.UNREADABLE_RECORD,
                        () -> keys.decode(record.keyBytes(), HeaderSets.copyOf(record.headers())));
    }

    /** What to give a {@link KeySelector}'s mapper as the key of a decoded record. */
    public @Nullable Object keyForMapper(StepRecord record) {
        return keys != null || record.keyBytes() == null ? record.key() : new UndeclaredKey(anyKeys, record.keyBytes());
    }

    private Codec valuesOf(StepRecord record, Codec first) {
        return otherValues.isEmpty()
                ? first
                : otherValues.getOrDefault(record.source().topic(), first);
    }
}
