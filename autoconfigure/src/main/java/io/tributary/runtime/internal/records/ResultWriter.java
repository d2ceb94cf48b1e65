package io.tributary.runtime.internal.records;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.HeaderSets;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import java.util.concurrent.Future;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;
import tools.jackson.core.JacksonException;

/**
 * Encodes a step's results for one topic.
 *
 * @param keys null if keys are written as the bytes that they are
 * @param undeclaredKeys reads the keys, if no step has
 */
public record ResultWriter(
        Sink sink, @Nullable Codec keys, @Nullable Codec undeclaredKeys, Codec values, boolean mayBeFuture) {

    public static ResultWriter of(PlannedStep step, Sink sink, Codecs codecs) {
        ResolvableType type = requireNonNull(step.resultType());
        ResolvableType keyType = step.resultKeyType();
        boolean recodeKeys = !codecs.keysAreAlike(step.resultKeyTopic(), sink.topic());
        if (recodeKeys && keyType == null) {
            codecs.requireSameKeySerde(step.spec().toString(), step.resultKeyTopic(), sink.topic());
        }
        return new ResultWriter(
                sink,
                recodeKeys && keyType != null ? codecs.keys(sink.topic(), keyType) : null,
                null,
                codecs.values(sink.topic(), type),
                type.toClass() == Object.class);
    }

    /** For keys of no declared type, which the topic's readers want in another format than they have. */
    public ResultWriter recodingKeys(Codec from, Codec to) {
        return new ResultWriter(sink, to, from, values, mayBeFuture);
    }

    /** Throws if the result cannot be encoded, or the topic would refuse it. */
    public CheckedRecord encode(StepRecord result) {
        Assert.state(
                !mayBeFuture || !(result.value() instanceof Future),
                "The result is a future. Declare the step's result as a CompletableFuture, so that it is waited for");
        Headers headers = HeaderSets.copyOf(result.headers());
        Object decoded = undeclaredKeys == null ? result.key() : decodeIfPossible(undeclaredKeys, result.keyBytes());
        byte[] key = keys != null && (decoded != null || undeclaredKeys == null)
                ? keys.encode(decoded, headers)
                : result.keyBytes();
        return new CheckedRecord(
                sink, sink.record(key, values.encode(result.value(), headers), result.timestamp(), headers));
    }

    /** A reader that takes a key of several columns as text has its use for those very bytes. */
    private static @Nullable Object decodeIfPossible(Codec codec, byte @Nullable [] key) {
        try {
            return codec.decode(key);
        } catch (JacksonException | SerializationException ofAnotherType) {
            return null;
        }
    }
}
