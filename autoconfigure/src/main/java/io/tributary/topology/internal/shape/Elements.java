package io.tributary.topology.internal.shape;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.Origin;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.Replay;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** The results into which a step has split one record, each marked so that a replay can find it again. */
final class Elements {
    private Elements() {}

    static List<StepRecord> numbered(List<StepRecord> results) {
        long[] digests = IntStream.range(0, results.size())
                .mapToLong(number -> results.size() == 1 ? 0 : digest(results.get(number)) * (2L * number + 1))
                .toArray();
        long all = LongStream.of(digests).sum();
        return IntStream.range(0, results.size())
                .mapToObj(number ->
                        placed(results.get(number), new Origin.Element(number, results.size(), all - digests[number])))
                .toList();
    }

    /** Deletes for elements that have gone. They have no place in the list, so they count from below zero. */
    static List<StepRecord> withdrawn(List<StepRecord> deletes) {
        return IntStream.range(0, deletes.size())
                .mapToObj(number -> placed(deletes.get(number), new Origin.Element(-1 - number, deletes.size(), 0)))
                .toList();
    }

    /** The one that a replay is for. In a list that has changed, its place may be that of one that has already gone out. */
    static StepRecord replayed(SourceRecord source, List<StepRecord> results) {
        Replay replay = requireNonNull(source.replay());
        int depth = source.origin().elements().size();
        List<Origin.Element> wanted = replay.wanted().elements();
        if (depth >= wanted.size()
                || wanted.get(depth).number() < 0
                || wanted.get(depth).count() != results.size()) {
            throw changed("It now gives another number of elements, so the one that failed cannot be told");
        }
        StepRecord found = numbered(results).get(wanted.get(depth).number());
        if (!replay.forced() && !found.source().origin().elements().get(depth).equals(wanted.get(depth))) {
            throw changed("Its other elements have changed. If their order has not, force the replay");
        }
        return found;
    }

    private static StepRecord placed(StepRecord result, Origin.Element element) {
        SourceRecord source = result.source();
        return result.withSource(source.with(source.origin().then(element), source.replay()));
    }

    /** Of the JSON, since a hash code may differ between processes. An element that stays in memory need not have any. */
    private static long digest(StepRecord result) {
        try {
            return Arrays.hashCode(JsonMapper.shared().writeValueAsBytes(result.value()));
        } catch (JacksonException ex) {
            return Arrays.hashCode(result.keyBytes());
        }
    }

    private static RecordFailure changed(String how) {
        return new RecordFailure(DeadLetterReason.STEP_FAILED, how, null, null);
    }
}
