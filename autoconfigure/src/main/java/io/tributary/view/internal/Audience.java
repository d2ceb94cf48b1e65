package io.tributary.view.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.Digests;
import io.tributary.runtime.internal.Followers;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.Codec;
import io.tributary.topology.internal.rows.ProducedKeys;
import io.tributary.topology.internal.shape.Outputs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Those who take the results of one of a view's steps. Its topics and the steps behind the view are told only what is new. The view's
 * own later steps get every result, as their lookups may be what has changed.
 */
final class Audience {

    private final StepTask task;
    private final Outputs outputs;
    private final boolean headersCount;
    private final @Nullable Codec values;
    private final List<Followers.Follower> inView;
    private final List<Followers.Follower> behind;

    Audience(Member member, StepTask task, Outputs outputs) {
        this.task = task;
        this.outputs = outputs;
        this.headersCount = member.setsHeaders();
        this.values = member.values().get().orElse(null);
        this.inView = task.followers().all().stream().filter(member.view()::has).toList();
        this.behind = task.followers().all().stream()
                .filter(one -> !member.view().has(one))
                .toList();
    }

    /** Gives nothing yet, and throws if a result could not be written. */
    News compare(ProducedKeys.Change change, Slot before, boolean isRerun) {
        if (behind.isEmpty() && outputs.writers().isEmpty()) {
            return new News(new long[0], List.of(), List.of(), List.of(), change.remember(), false);
        }
        long[] digests = new long[change.results().size()];
        List<CheckedRecord> records = new ArrayList<>(1);
        List<StepRecord> changed = new ArrayList<>(1);
        for (int number = 0; number < digests.length; number++) {
            StepRecord result = stamped(change.results().get(number), isRerun);
            List<CheckedRecord> encoded = outputs.forTopics(result, result.keyBytes() != null);
            digests[number] = digest(result, encoded);
            if (!before.hasGiven(digests[number])) {
                records.addAll(outputs.claiming(encoded, result));
                changed.add(result);
            }
        }
        List<StepRecord> repeated = new ArrayList<>(0);
        for (StepRecord gone : change.deletes()) {
            StepRecord delete = stamped(gone, isRerun);
            if (before.mayHaveResults()) {
                records.addAll(outputs.claiming(outputs.forTopics(delete, true), delete));
                changed.add(delete);
            } else {
                repeated.add(delete);
            }
        }
        Arrays.sort(digests);
        return new News(digests, records, changed, repeated, change.remember(), changed.isEmpty());
    }

    /**
     * A step that takes an {@link Optional} may have a result where this one has none, so it gets every delete of a row.
     *
     * @param empty the input, if such a step is given an empty one in place of that
     */
    void tell(News news, @Nullable StepRecord empty) {
        news.remember().run();
        news.records().forEach(task::send);
        for (Followers.Follower follower : behind) {
            if (!follower.takesOptional() || empty == null || task.flow().remembers()) {
                news.changed().forEach(record -> follower.give(record, task.context()));
            }
            if (follower.takesOptional() && empty == null) {
                news.repeatedDeletes().forEach(delete -> follower.give(delete, task.context()));
            }
        }
        if (empty != null) {
            task.forwardEmpty(empty);
        }
    }

    void continueView(ProducedKeys.Change change) {
        for (Followers.Follower follower : inView) {
            follower.give((change.results().isEmpty() ? change.deletes() : change.results()).get(0), task.context());
        }
    }

    /** A topic could refuse, or soon delete, a new result with the timestamp of an old row. */
    private StepRecord stamped(StepRecord result, boolean isRerun) {
        return !isRerun
                ? result
                : new StepRecord(
                        result.source(),
                        result.keyBytes(),
                        result.key(),
                        result.value(),
                        Math.max(result.timestamp(), task.now()),
                        result.headers());
    }

    private long digest(StepRecord result, List<CheckedRecord> encoded) {
        long digest = Digests.then(
                Digests.of(result.keyBytes()),
                Digests.of(result.source().origin().row()));
        for (CheckedRecord one : encoded) {
            digest = Digests.then(Digests.then(digest, one.sink().topic().hashCode()), Digests.of((byte[])
                    one.record().value()));
        }
        if (headersCount) {
            for (Header header : result.headers()) {
                digest = Digests.then(Digests.then(digest, header.key().hashCode()), Digests.of(header.value()));
            }
        }
        Codec codec = values;
        return codec == null
                ? digest
                : Digests.then(
                        digest,
                        Digests.of(RecordFailure.guard(
                                DeadLetterReason.UNWRITABLE_OUTPUT, () -> codec.encode(result.value()))));
    }

    /**
     * What is new about a row's results.
     *
     * @param changed results, and then deletes
     * @param isEmpty whether the step has an audience, and nothing for it
     */
    record News(
            long[] digests,
            List<CheckedRecord> records,
            List<StepRecord> changed,
            List<StepRecord> repeatedDeletes,
            Runnable remember,
            boolean isEmpty) {}
}
