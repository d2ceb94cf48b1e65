package io.tributary.operations.internal.console;

import io.tributary.deadletter.ReplayReport;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A replay, its dry run or a discard, which may take longer than a request.
 *
 * @param closed the letters that it has closed so far, or in a dry run would close
 */
public record Job(
        String id,
        boolean running,
        int chosen,
        int closed,
        Map<String, Integer> skipped,
        @Nullable String error) {
    Job with(ReplayReport report) {
        return new Job(id, running, report.chosen(), report.replayed(), report.skipped(), error);
    }

    Job ended(@Nullable String failure) {
        return new Job(id, false, chosen, closed, skipped, failure);
    }
}
