package io.tributary.operations.internal.console;

import static java.util.Objects.requireNonNullElse;

import io.tributary.deadletter.DeadLetter;
import io.tributary.internal.Text;
import java.util.List;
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
        DeadLetter.Failure failure) {

    static LetterView of(DeadLetter letter) {
        DeadLetter.Source from = letter.source();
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
                letter.failure());
    }
}
