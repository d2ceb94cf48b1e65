package io.tributary.view.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tributary.internal.cluster.TopicRecords;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.StepLogic;
import io.tributary.runtime.internal.StepTask;
import io.tributary.serde.internal.Codec;
import io.tributary.table.internal.Tables;
import io.tributary.topology.OnDelete;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.shape.Emitter;
import io.tributary.topology.internal.shape.ResultShape;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;

/** Gathers the steps with {@code follow} into views, as they are wired. */
public final class Views {

    private final Tables tables;
    private final Feedback feedback;
    private final Map<String, Member> members = new ConcurrentHashMap<>();

    public Views(Tables tables, ConfigurableListableBeanFactory beans) {
        this.tables = tables;
        this.feedback = new Feedback(tables, beans);
    }

    /** Refuses settings that a view could not honour. */
    public static void check(StepSpec spec, OnDelete onDelete) {
        if (!spec.follows()) {
            if (spec.settings().settle() != null) {
                throw spec.invalid("has settle, but not follow.", "Set follow = true, or remove settle.");
            }
        } else if (spec.resultType() == null) {
            throw spec.invalid(
                    "has follow, but is a sink, which has no result to keep right.",
                    "Make the lookups in a function with follow, and put the sink after that.");
        } else if (spec.calls().batch() > 0) {
            throw spec.invalid(
                    "has follow and batch, but a lookup in such a call cannot be told to be for one record.",
                    "Make the lookups in a function with follow, and put the step with batch after that.");
        } else if (spec.calls().returnsStage()) {
            throw spec.invalid(
                    "has follow, but returns a CompletionStage, whose lookups on other threads cannot be seen.",
                    "Return the value itself, and set concurrency.");
        } else if (onDelete == OnDelete.DROP) {
            throw spec.invalid(
                    "has follow and onDelete = DROP, but a view must remove the result of a deleted row.",
                    "Remove onDelete.");
        }
    }

    /**
     * Adds the processor of a join or function, with or without {@code follow}.
     *
     * @param setsHeaders whether its code gives a result's headers too
     */
    public void process(
            StepNode node, ResultShape results, boolean setsHeaders, BiFunction<StepTask, Emitter, StepLogic> logic) {
        Function<StepTask, Emitter> emitters = results.wire(node);
        PlannedStep step = node.planned();
        if (!step.spec().follows()) {
            node.onceAllTypesAreKnown(() -> feedback.warnOfSecondLookup(step));
            node.process(task -> logic.apply(task, emitters.apply(task)));
            return;
        }
        Member before = joinsViewBefore(step)
                ? members.get(requireNonNull(step.previous()).name())
                : null;
        View view = before != null ? before.view() : new View(node, tables);

        Member member = view.add(node, setsHeaders || (before != null && before.setsHeaders()), feedback.watch(node));
        members.put(step.name(), member);
        node.process(task -> new FollowingLogic(member, task, emitters.apply(task), logic));
    }

    /** Null unless the step has {@code follow}. */
    public @Nullable Figures figuresOf(String step) {
        Member member = members.get(step);
        return member == null ? null : member.view().figuresOf(member);
    }

    /** The rows of the step's view whose key a person would type like this: as its bytes, or as the value that its topic reads. */
    public List<RowOrigins> originsOf(String step, String key, TopicRecords topics) {
        Member member = members.get(step);
        if (member == null) {
            return List.of();
        }
        StepNode first = member.view().members.get(0).node();
        ResolvableType type = first.planned().keyType();
        Codec keys = type == null
                ? first.codecs().anyKeys(first.planned().keyTopic())
                : first.codecs().keys(first.planned().keyTopic(), type);
        byte[] typed = key.getBytes(UTF_8);
        return RowOrigins.of(member.view(), bytes -> Arrays.equals(bytes, typed) || isKey(key, keys, bytes), topics);
    }

    public boolean exist() {
        return !members.isEmpty();
    }

    /** Whether all have dealt with each change that their tables have shown. */
    public boolean areCurrent() {
        return members.values().stream()
                .allMatch(member -> member.view().behind().isZero());
    }

    private static boolean isKey(String text, Codec keys, byte[] bytes) {
        try {
            Object key = keys.decode(bytes);
            return text.equals(String.valueOf(
                    key instanceof Map<?, ?> columns && columns.size() == 1
                            ? columns.values().iterator().next()
                            : key));
        } catch (RuntimeException unreadable) {
            return false;
        }
    }

    /** A step needs no rows of its own if each of its records is the one result of a row that a view before it keeps. */
    private static boolean joinsViewBefore(PlannedStep step) {
        PlannedStep previous = step.previous();
        return previous != null
                && previous.spec().follows()
                && !previous.step().splits()
                && previous.step().newKeys() == null
                && !step.takesOptional();
    }

    /**
     * One step's part of a view, in the tasks of this instance.
     *
     * @param unmatched the rows for which its inner join has found none
     * @param behindMillis the age of the oldest change that has not been worked off
     */
    public record Figures(long rows, long unmatched, long behindMillis) {}
}
