package io.tributary.topology.internal.task;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.HeaderSets;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import io.tributary.topology.internal.plan.PlannedStep;
import java.util.concurrent.Future;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;

/** Decodes what a step is given and encodes what it returns. */
public final class StepCodecs {

    private final @Nullable Codec keys;
    private final @Nullable Codec values;
    private final @Nullable Codec resultKeys;
    private final @Nullable Codec results;
    private final boolean mayBeFuture;

    public StepCodecs(PlannedStep step, Codecs codecs) {
        String from = step.sourceTopic();
        String to = step.spec().to();
        ResolvableType keyType = step.keyType();
        ResolvableType resultType = step.spec().resultType();
        keys = keyType == null ? null : codecs.keys(from, keyType);
        values = step.previous() == null ? codecs.values(from, step.valueType()) : null;
        results = to == null || resultType == null ? null : codecs.values(to, resultType);
        mayBeFuture = resultType != null && resultType.toClass() == Object.class;
        boolean recodeKeys = to != null && resultType != null && !codecs.keysAreAlike(from, to);
        if (recodeKeys && keyType == null) {
            codecs.requireSameKeySerde(step.spec().toString(), from, requireNonNull(to));
        }
        resultKeys = recodeKeys && keyType != null ? codecs.keys(requireNonNull(to), keyType) : null;
    }

    /** Decodes the value if the step reads a topic, and the key if no earlier step has. */
    StepRecord decode(StepRecord record) {
        SourceRecord source = record.source();
        boolean needsKey = keys != null && record.key() == null && source.key() != null;
        if (values == null && !needsKey) {
            return record;
        }
        Headers headers = HeaderSets.copyOf(record.headers());
        Object key = keys != null && needsKey ? keys.decode(source.key(), headers) : record.key();
        Object value = values != null ? values.decode(source.value(), headers) : record.value();
        HeaderSets.removeValueType(headers);
        return new StepRecord(source, record.keyBytes(), key, value, record.timestamp(), headers);
    }

    @Nullable
    Object decodeKey(StepRecord record) {
        return keys == null || record.key() != null
                ? record.key()
                : keys.decode(record.source().key(), HeaderSets.copyOf(record.headers()));
    }

    Record<byte[], Object> encode(StepRecord result, Sink sink) {
        Assert.state(
                !mayBeFuture || !(result.value() instanceof Future),
                "The result is a future. Declare the step's result as a CompletableFuture, so that it is waited for");
        Headers headers = HeaderSets.copyOf(result.headers());
        byte[] key = resultKeys != null
                ? resultKeys.encode(result.key(), headers)
                : result.source().key();
        return sink.record(key, requireNonNull(results).encode(result.value(), headers), result.timestamp(), headers);
    }
}
