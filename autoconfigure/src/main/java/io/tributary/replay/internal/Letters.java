package io.tributary.replay.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.DeadLetterHeaders;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.Origin;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.SagaHeaders;
import io.tributary.internal.Text;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.support.KafkaHeaders;

/** Reads the records of the dead-letter topic. Anyone may have written one, so a header that is missing or malformed fails nothing. */
final class Letters {
    private static final Set<String> FAILURE_HEADERS = Set.of(
            DeadLetterHeaders.STEP,
            DeadLetterHeaders.REASON,
            DeadLetterHeaders.MAPPED_KEY,
            DeadLetterHeaders.TRUNCATED,
            DeadLetterHeaders.ATTEMPTS,
            DeadLetterHeaders.TRAIL,
            DeadLetterHeaders.TOKEN,
            SagaHeaders.DISCARDED);

    private Letters() {}

    /** Null if it is not a letter of this application, as several may share the topic. */
    static @Nullable Cause causeOf(Headers headers, String applicationId) {
        String step = HeaderSets.text(headers, DeadLetterHeaders.STEP);
        String reason = HeaderSets.text(headers, DeadLetterHeaders.REASON);
        String owner = HeaderSets.text(headers, KafkaHeaders.DLT_ORIGINAL_CONSUMER_GROUP);
        for (DeadLetterReason known : DeadLetterReason.values()) {
            if (step != null && known.headerValue().equals(reason) && (owner == null || owner.equals(applicationId))) {
                return new Cause(
                        step, known, requireNonNullElse(HeaderSets.text(headers, KafkaHeaders.DLT_EXCEPTION_FQCN), ""));
            }
        }
        return null;
    }

    static DeadLetter read(ConsumerRecord<byte[], byte[]> record, Cause cause) {
        Headers headers = record.headers();
        boolean isWhole = Set.of("", "stacktrace")
                .contains(requireNonNullElse(HeaderSets.text(headers, DeadLetterHeaders.TRUNCATED), ""));
        DeadLetter.Source source = new DeadLetter.Source(
                requireNonNullElse(HeaderSets.text(headers, KafkaHeaders.DLT_ORIGINAL_TOPIC), ""),
                (int) binary(headers, KafkaHeaders.DLT_ORIGINAL_PARTITION),
                binary(headers, KafkaHeaders.DLT_ORIGINAL_OFFSET),
                binary(headers, KafkaHeaders.DLT_ORIGINAL_TIMESTAMP),
                record.key(),
                record.value(),
                withoutFailure(headers),
                isWhole);
        // In a compacted topic, the letter of a record without a key has its coordinates as one.
        boolean hadNoKey = Arrays.equals(
                record.key(), (source.topic() + "-" + source.partition() + "@" + source.offset()).getBytes(UTF_8));
        return new DeadLetter(
                new LetterId(record.partition(), record.offset()).toString(),
                cause.step(),
                cause.reason(),
                Instant.ofEpochMilli(record.timestamp()),
                (int) Math.max(1, HeaderSets.number(headers, DeadLetterHeaders.ATTEMPTS)),
                hadNoKey
                        ? new DeadLetter.Source(
                                source.topic(),
                                source.partition(),
                                source.offset(),
                                source.timestamp(),
                                null,
                                source.value(),
                                source.headers(),
                                isWhole)
                        : source,
                new DeadLetter.Failure(
                        Text.orNull(cause.exception()),
                        HeaderSets.text(headers, KafkaHeaders.DLT_EXCEPTION_MESSAGE),
                        HeaderSets.text(headers, KafkaHeaders.DLT_EXCEPTION_STACKTRACE),
                        HeaderSets.text(headers, DeadLetterHeaders.MAPPED_KEY)));
    }

    /** Zero unless a view can close the letter. */
    static long tokenOf(Headers headers) {
        return Math.max(0, HeaderSets.number(headers, DeadLetterHeaders.TOKEN));
    }

    /** Null if it cannot be read. */
    static @Nullable Origin originOf(Headers headers) {
        String origin = HeaderSets.text(headers, DeadLetterHeaders.TRAIL);
        try {
            return origin == null
                    ? Origin.NONE
                    : Origin.fromBytes(Base64.getDecoder().decode(origin));
        } catch (RuntimeException unreadable) {
            return null;
        }
    }

    static Headers withoutFailure(Headers headers) {
        return HeaderSets.copyOf(Stream.of(headers.toArray())
                .filter(header ->
                        !FAILURE_HEADERS.contains(header.key()) && !header.key().startsWith("kafka_dlt-"))
                .toList());
    }

    private static long binary(Headers headers, String name) {
        byte[] bytes = HeaderSets.bytes(headers, name);
        return bytes == null || bytes.length == 0 ? -1 : new BigInteger(bytes).longValue();
    }

    /** What letters are grouped by. */
    record Cause(String step, DeadLetterReason reason, String exception) {}
}
