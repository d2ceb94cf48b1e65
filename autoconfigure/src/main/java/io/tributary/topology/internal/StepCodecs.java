package io.tributary.topology.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.internal.Origin;
import io.tributary.internal.HeaderSets;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** Decodes what a step is given and encodes what it returns. */
final class StepCodecs {

    private final @Nullable Codec keys;
    private final @Nullable Codec values;
    private final @Nullable Codec resultKeys;
    private final @Nullable Codec results;

    StepCodecs(PlannedStep step, Codecs codecs) {
        String source = step.sourceTopic();
        String to = step.spec().to();
        ResolvableType keyType = step.keyType();
        ResolvableType resultType = step.spec().resultType();
        keys = keyType == null ? null : codecs.keys(source, keyType);
        values = step.previous() == null ? codecs.values(source, step.valueType()) : null;
        results = to == null || resultType == null ? null : codecs.values(to, resultType);
        boolean recodeKeys = to != null && resultType != null && !codecs.keysAreAlike(source, to);
        if (recodeKeys && keyType == null) {
            codecs.requireSameKeySerde(step.spec().toString(), source, requireNonNull(to));
        }
        resultKeys = recodeKeys && keyType != null ? codecs.keys(requireNonNull(to), keyType) : null;
    }

    /** Decodes the value if the step reads a topic, and the key if no earlier step has. */
    Parcel decode(Parcel parcel) {
        Origin origin = parcel.origin();
        boolean needsKey = keys != null && parcel.key() == null && origin.key() != null;
        if (values == null && !needsKey) {
            return parcel;
        }
        Headers headers = HeaderSets.copyOf(parcel.headers());
        Object key = keys != null && needsKey ? keys.decode(origin.key(), headers) : parcel.key();
        Object value = values != null ? values.decode(origin.value(), headers) : parcel.value();
        HeaderSets.removeValueType(headers);
        return new Parcel(origin, key, value, parcel.timestamp(), headers);
    }

    Record<byte[], Object> encode(Parcel result, Outlet outlet) {
        Headers headers = HeaderSets.copyOf(result.headers());
        byte[] key = resultKeys != null
                ? resultKeys.encode(result.key(), headers)
                : result.origin().key();
        return outlet.record(key, requireNonNull(results).encode(result.value(), headers), result.timestamp(), headers);
    }
}
