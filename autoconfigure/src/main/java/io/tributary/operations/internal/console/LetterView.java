package io.tributary.operations.internal.console;

import static java.util.Objects.requireNonNullElse;

import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.internal.Text;
import io.tributary.join.internal.JoinFinding;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A dead letter as text. What is not UTF-8 is shown with escapes, and what is very long is cut. */
public record LetterView(
        String id,
        String step,
        String reason,
        String failedAt,
        int attempts,
        String source,
        @Nullable String key,
        @Nullable String value,
        List<List<String>> headers,
        boolean whole,
        DeadLetter.Failure failure,
        @Nullable String at) {

    private static final Pattern NOISE = Pattern.compile(
            "(\\\\u000a|\\n)? at \\[(Source: REDACTED|No location)[^]]*](?:; [^]]*])?|\\[Source: REDACTED[^]]*]");

    static LetterView of(DeadLetter letter) {
        DeadLetter.Source from = letter.source();
        DeadLetter.Failure failure = letter.failure();
        String message = String.valueOf(failure.message());
        int at = letter.reason() == DeadLetterReason.MISS ? message.lastIndexOf(JoinFinding.AT) : -1;
        return new LetterView(
                letter.id(),
                letter.step(),
                letter.reason().headerValue(),
                letter.failedAt().toString(),
                letter.attempts(),
                from.topic() + "-" + from.partition() + "@" + from.offset(),
                Text.shown(from.key()),
                Text.shown(from.value()),
                Stream.of(from.headers().toArray())
                        .limit(100)
                        .map(header ->
                                List.of(Text.line(header.key()), requireNonNullElse(Text.shown(header.value()), "")))
                        .toList(),
                from.isWhole(),
                new DeadLetter.Failure(
                        failure.exception(),
                        readable(failure.message()),
                        failure.stackTrace() == null
                                ? null
                                : NOISE.matcher(failure.stackTrace()).replaceAll(""),
                        failure.mappedKey()),
                at < 0 ? null : message.substring(at + JoinFinding.AT.length()));
    }

    /** A message without the escapes that kept it on one line, and without Jackson's note on what it does not show. */
    static @Nullable String readable(@Nullable String message) {
        return message == null ? null : NOISE.matcher(message).replaceAll("").replaceAll("(\\\\u000[9ad])+", " ");
    }
}
