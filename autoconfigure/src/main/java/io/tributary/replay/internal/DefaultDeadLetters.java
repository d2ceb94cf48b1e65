package io.tributary.replay.internal;

import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.DeadLetterCause;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetters;
import io.tributary.deadletter.ReplayOptions;
import io.tributary.deadletter.ReplayReport;
import java.util.List;
import java.util.function.Supplier;

/**
 * Gives the application its dead letters.
 *
 * @param service asked for on first use, since a bean that configures the Streams factory may itself inject {@link DeadLetters}
 */
public record DefaultDeadLetters(Supplier<LetterService> service) implements DeadLetters {
    @Override
    public List<DeadLetter> find(DeadLetterQuery query) {
        return service.get().find(query);
    }

    @Override
    public List<DeadLetterCause> summarize(DeadLetterQuery query) {
        return service.get().summarize(query);
    }

    @Override
    public ReplayReport replay(DeadLetterQuery query, ReplayOptions options) {
        return service.get().replay(query, options);
    }

    @Override
    public int discard(DeadLetterQuery query) {
        return service.get().discard(query);
    }
}
