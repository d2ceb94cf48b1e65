package io.tributary.deadletter.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.deadletter.DeadLetterHeaders;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.SparingLog;
import io.tributary.internal.cluster.TopicLimit;
import io.tributary.internal.cluster.TopicLimits;
import io.tributary.internal.cluster.TopicUse;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.Record;
import org.springframework.kafka.support.KafkaHeaders;

/** Turns failures into dead letters that their topic will accept. */
public final class DeadLetterFactory {

    private static final int MAX_STACK_TRACE = 8_000;
    private static final List<String> DETAILS = List.of(
            KafkaHeaders.DLT_EXCEPTION_MESSAGE,
            KafkaHeaders.DLT_EXCEPTION_FQCN,
            KafkaHeaders.DLT_EXCEPTION_CAUSE_FQCN,
            KafkaHeaders.DLT_ORIGINAL_CONSUMER_GROUP,
            DeadLetterHeaders.MAPPED_KEY,
            DeadLetterHeaders.TRAIL);

    private final String applicationId;
    private final ErrorProperties properties;
    private final TopicLimits limits;
    private final String topic;
    private final SparingLog log = new SparingLog(DeadLetterFactory.class);

    public DeadLetterFactory(String applicationId, ErrorProperties properties, TopicLimits limits) {
        this.applicationId = applicationId;
        this.properties = properties;
        this.limits = limits;
        this.topic = properties.topicFor(applicationId);
    }

    public String topic() {
        return topic;
    }

    public TopicUse topicUse() {
        return new TopicUse(
                topic,
                TopicUse.Role.DEAD_LETTERS,
                "The application",
                List.of(),
                Map.of(
                        TopicConfig.RETENTION_MS_CONFIG,
                        String.valueOf(
                                properties.retention() == null
                                        ? -1
                                        : properties.retention().toMillis())));
    }

    /**
     * The dead letter, or an exception under {@code on-failure=stop}. It is stamped {@code now}, since retention would
     * soon delete one that kept an old timestamp.
     */
    public Record<byte[], Object> create(String step, SourceRecord source, RecordFailure failure, long now) {
        String summary = "Step '" + step + "' failed on " + source + " ("
                + failure.reason().headerValue() + "): " + failure.getMessage();
        if (properties.onFailure() == ErrorProperties.OnFailure.STOP
                && failure.reason() != DeadLetterReason.MISS
                && failure.reason() != DeadLetterReason.REJECTED) {
            throw new IllegalStateException(
                    summary + ". Stopping, as tributary.errors.on-failure is stop.", failure.getCause());
        }
        log.warn(step + failure.reason(), () -> summary + ". It goes to '" + topic + "'");

        TopicLimit limit = limits.of(topic);
        byte[] coordinates = limit.compacted() ? source.toString().getBytes(UTF_8) : null;
        byte[] key = source.key() != null ? source.key() : coordinates;
        byte[] value = source.value();
        Headers headers = describe(
                source.isWhole() ? HeaderSets.copyOf(source.headers()) : HeaderSets.empty(),
                step,
                source,
                failure,
                true);
        Set<String> cut = new LinkedHashSet<>();
        if (!source.isWhole()) {
            cut.addAll(List.of("value", "headers", "key"));
            HeaderSets.set(headers, DeadLetterHeaders.TRUNCATED, String.join(",", cut));
        }
        for (String part : List.of("stacktrace", "value", "headers", "key", "failure")) {
            if (limit.fits(key, value, headers)) {
                break;
            }
            switch (part) {
                case "stacktrace" -> headers.remove(KafkaHeaders.DLT_EXCEPTION_STACKTRACE);
                case "value" -> value = null;
                case "headers" -> headers = describe(HeaderSets.empty(), step, source, failure, false);
                case "key" -> key = coordinates;
                default -> DETAILS.forEach(headers::remove);
            }
            cut.add(part);
            HeaderSets.set(headers, DeadLetterHeaders.TRUNCATED, String.join(",", cut));
        }
        return new Record<>(key, value, now, headers);
    }

    /** Replaces the headers of an earlier failure, which a replayed dead letter still has. */
    private Headers describe(
            Headers headers, String step, SourceRecord source, RecordFailure failure, boolean withStackTrace) {
        Throwable thrown = failure.getCause();
        Replay replay = source.replay();
        HeaderSets.set(
                headers, DeadLetterHeaders.ATTEMPTS, replay == null ? null : String.valueOf(replay.attempts() + 1));
        HeaderSets.set(
                headers,
                DeadLetterHeaders.TRAIL,
                source.origin().isNone()
                        ? null
                        : Base64.getEncoder().encodeToString(source.origin().toBytes()));
        HeaderSets.set(headers, DeadLetterHeaders.STEP, step);
        HeaderSets.set(headers, DeadLetterHeaders.TOKEN, failure.token());
        HeaderSets.set(headers, DeadLetterHeaders.REASON, failure.reason().headerValue());
        HeaderSets.set(headers, DeadLetterHeaders.MAPPED_KEY, failure.mappedKey());
        HeaderSets.set(headers, DeadLetterHeaders.TRUNCATED, null);
        HeaderSets.set(headers, KafkaHeaders.DLT_ORIGINAL_TOPIC, source.topic());
        HeaderSets.set(headers, KafkaHeaders.DLT_ORIGINAL_CONSUMER_GROUP, applicationId);
        HeaderSets.set(headers, KafkaHeaders.DLT_EXCEPTION_MESSAGE, failure.getMessage());
        HeaderSets.set(
                headers,
                KafkaHeaders.DLT_EXCEPTION_FQCN,
                thrown == null ? null : thrown.getClass().getName());
        HeaderSets.set(
                headers,
                KafkaHeaders.DLT_EXCEPTION_CAUSE_FQCN,
                thrown == null || thrown.getCause() == null
                        ? null
                        : thrown.getCause().getClass().getName());
        HeaderSets.set(
                headers,
                KafkaHeaders.DLT_EXCEPTION_STACKTRACE,
                thrown != null && withStackTrace ? stackTrace(thrown) : null);
        return headers.remove(KafkaHeaders.DLT_ORIGINAL_PARTITION)
                .remove(KafkaHeaders.DLT_ORIGINAL_OFFSET)
                .remove(KafkaHeaders.DLT_ORIGINAL_TIMESTAMP)
                .add(
                        KafkaHeaders.DLT_ORIGINAL_PARTITION,
                        ByteBuffer.allocate(Integer.BYTES)
                                .putInt(source.partition())
                                .array())
                .add(
                        KafkaHeaders.DLT_ORIGINAL_OFFSET,
                        ByteBuffer.allocate(Long.BYTES).putLong(source.offset()).array())
                .add(
                        KafkaHeaders.DLT_ORIGINAL_TIMESTAMP,
                        ByteBuffer.allocate(Long.BYTES)
                                .putLong(source.timestamp())
                                .array());
    }

    private static String stackTrace(Throwable thrown) {
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        return trace.getBuffer().substring(0, Math.min(trace.getBuffer().length(), MAX_STACK_TRACE));
    }
}
