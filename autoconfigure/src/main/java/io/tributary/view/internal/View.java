package io.tributary.view.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Digests;
import io.tributary.internal.Text;
import io.tributary.plan.internal.State;
import io.tributary.runtime.internal.Followers;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.serde.internal.Codec;
import io.tributary.table.internal.Tables;
import io.tributary.topology.internal.StepNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/** A step with {@code follow}, and those after it that share its rows. Wiring completes it before any task runs. */
final class View {

    final Tables tables;
    final LoggedStore store;
    final RowInputs inputs;
    final List<Member> members = new ArrayList<>();

    private final Map<TaskId, ViewTask> tasks = new ConcurrentHashMap<>();

    View(StepNode first, Tables tables) {
        this.tables = tables;
        this.store = first.state().mainStore(State.VIEW);
        this.inputs = RowInputs.of(first.planned(), store.changelog(), first.codecs());
    }

    Member add(StepNode node, boolean setsHeaders, Predicate<String> feedsItself) {
        Supplier<Optional<Codec>> values =
                node.onceAllTypesAreKnown(() -> node.followers().all().stream().allMatch(this::has)
                        ? Optional.empty()
                        : Optional.of(node.codecs()
                                .state()
                                .stored(
                                        node.spec().toString(),
                                        store.changelog(),
                                        requireNonNull(node.planned().resultType()))));
        Member member = new Member(
                this, node, members.size(), (int) Digests.of(node.spec().id()), setsHeaders, feedsItself, values);
        members.add(member);
        return member;
    }

    boolean has(Followers.Follower follower) {
        return member(follower.step().name()) != null;
    }

    /** The one with this name, or that has taken it over as its {@code state-name}. */
    @Nullable
    Member member(String name) {
        return members.stream()
                .filter(one -> one.node().spec().name().equals(name)
                        || one.node().spec().id().equals(Text.dashed(name)))
                .findFirst()
                .orElse(null);
    }

    /** The steps run together, so the longest that any asks for holds for all. Zero for none. */
    long settleMillis() {
        return members.stream()
                .map(one -> one.node().spec().settings().settle())
                .filter(Objects::nonNull)
                .mapToLong(Duration::toMillis)
                .max()
                .orElse(0);
    }

    boolean callsOffThread() {
        return members.stream().anyMatch(one -> one.node().spec().calls().isOffThread());
    }

    /** Changes whenever the same rows might give other results. Never zero. */
    long code() {
        return Digests.of(tables.code()
                        + members.stream()
                                .map(one -> one.node().spec().settings())
                                .toList())
                | 1;
    }

    /** Kafka opens a task's processors in the order of the chain. */
    ViewTask in(StepTask task, Member member) {
        TaskId id = task.context().taskId();
        if (member.isFirst()) {
            ViewTask opened = new ViewTask(this, task);
            tasks.put(id, opened);
            task.onClose(() -> tasks.remove(id, opened));
        }
        return requireNonNull(tasks.get(id));
    }

    /** One task's part of what a view may keep on the heap for one purpose. */
    long bytesForTask() {
        return Math.max(
                256 << 10, Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 32) / Math.max(1, tasks.size()));
    }

    Duration behind() {
        return tasks.values().stream()
                .map(ViewTask::behind)
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    Views.Figures figuresOf(Member member) {
        return new Views.Figures(
                tasks.values().stream().mapToLong(task -> task.rows.count()).sum(),
                tasks.values().stream()
                        .mapToLong(task -> task.rows.unmatched(member))
                        .sum(),
                behind().toMillis());
    }
}
