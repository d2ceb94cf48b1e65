package io.tributary.plan.internal;

import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.settings.TopicSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the plan asks of a step. Each kind of step answers for itself, so that no central class knows the kinds. */
public interface StepDeclaration {

    StepSpec spec();

    /** Every topic that the step writes, but for dead letters. The checks and the sinks both come from this list. */
    default List<Output> outputs() {
        String to = spec().to();
        return to == null ? List.of() : List.of(spec().output(Output.RESULTS, to, TopicUse.Role.OUTPUT));
    }

    /** The attribute that names the topic of the step's results. */
    default String outputAttribute() {
        return "to";
    }

    /** The topics that the step's results go to. */
    default Stream<String> resultTopics() {
        return topics().stream().filter(use -> use.role().isOutput()).map(TopicUse::topic);
    }

    default boolean writesResults() {
        return resultTopics().findAny().isPresent();
    }

    /** Called once the topics of all tables are known. */
    default void checkAgainstTables(Set<String> tables) {}

    /** Null if results keep the key of their input. */
    default @Nullable NewKeys newKeys() {
        return null;
    }

    /** Whether a result is the very value that the step was given, and so has that one's type. */
    default boolean keepsValues() {
        return false;
    }

    /** Whether all records with one key must come to one task. */
    default boolean needsKeysTogether() {
        return spec().calls().isOffThread() || spec().follows();
    }

    /** Whether it brings records together by something else than their keys, so that its results are no longer by their keys. */
    default boolean regroups() {
        return false;
    }

    /** Whether its records come from hand-written DSL, and not from a topic or a step. */
    default boolean isFedByDsl() {
        return false;
    }

    /** The store that the step holds records in, or null if it holds none. */
    default @Nullable State heldIn() {
        return spec().calls().holds() ? State.HELD : null;
    }

    /** Whether the pause before a retry can keep the stream thread, as it does where the record cannot be held. */
    default boolean sleepsBeforeRetries() {
        return heldIn() == null;
    }

    /** Whether it takes its input for rows, whatever that is. */
    default boolean needsRows() {
        return false;
    }

    /** What the results are of a step that cannot run again, or null if that is not known. */
    default TopicSettings.@Nullable Kind gives() {
        return needsRows() ? TopicSettings.Kind.ROWS : null;
    }

    /** Whether it splits a record into elements. */
    default boolean splits() {
        return false;
    }

    /** Whether the step can give a record's results once more, with no effect. */
    default boolean canRunAgain() {
        return true;
    }

    /** What a replay into this step could do wrong, apart from overwriting a newer row; or null. */
    default @Nullable String replayRisk() {
        return null;
    }

    default DeleteRule deletes() {
        return DeleteRule.NEVER;
    }

    /** The tables that the step looks rows up in. */
    default List<TopicUse> tables() {
        return List.of();
    }

    /** What the step could suffer in a crash under at-least-once, or null if no more than duplicates. */
    default @Nullable String atLeastOnceRisk() {
        return heldIn() != null ? "can lose held records" : spec().follows() ? "can keep an outdated result" : null;
    }

    /** Upper bounds for Streams settings such as {@code poll.ms}. They are defaults; the lowest among the steps applies. */
    default Map<String, Integer> latencySettings() {
        return Map.of();
    }

    /** Whether no other step may read the source topic as the same kind of step. */
    default boolean ownsSource() {
        return false;
    }

    /** The topics that the step names: its source, its outputs and its tables. */
    default List<TopicUse> topics() {
        List<TopicUse> uses = new ArrayList<>();
        spec().sources().forEach(source -> uses.add(spec().use(source, TopicUse.Role.SOURCE)));
        for (Output output : outputs()) {
            if (output instanceof Output.Named named) {
                uses.add(named.use());
            }
        }
        uses.addAll(tables());
        return uses;
    }
}
