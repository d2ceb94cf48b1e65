package io.tributary.plan.internal;

import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.internal.settings.TopicSettings.Kind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells rows from events, by each chain's source and the steps on the way. What else reads a topic has no part in that. */
public final class Flows {

    private static final Logger log = LoggerFactory.getLogger(Flows.class);

    private final Collection<PlannedStep> steps;
    private final StepGraph graph;
    private final Function<String, TopicSettings> settings;
    private final boolean mayRemember;
    private final Set<String> looping = new HashSet<>();
    private final Set<String> rowTopics = new HashSet<>();
    private final Set<String> commandTopics = new HashSet<>();

    /** @param mayRemember false if no step can store what its rows have produced */
    Flows(Collection<PlannedStep> steps, Function<String, TopicSettings> settings, boolean mayRemember) {
        this.steps = steps;
        this.graph = new StepGraph(steps);
        this.settings = settings;
        this.mayRemember = mayRemember;
        for (PlannedStep step : steps) {
            if (!graph.loopFrom(step).isEmpty()) {
                looping.add(step.name());
            }
            if (step.step().ownsSource()) {
                commandTopics.add(step.sourceTopic());
            }
            step.step().topics().stream()
                    .filter(use -> use.role() == TopicUse.Role.TABLE_OUTPUT)
                    .forEach(use -> rowTopics.add(use.topic()));
            boolean passesDeletes =
                    step.step().deletes() == DeleteRule.ALWAYS && !step.step().needsRows() && hasKeysOfSource(step);
            step.sourceTopics().stream()
                    .filter(topic -> passesDeletes
                            || "debezium".equals(settings.apply(topic).format()))
                    .forEach(rowTopics::add);
        }
        for (boolean grew = true; grew; ) {
            grew = rowTopics.addAll(steps.stream()
                    .filter(step -> resultKind(step) == Kind.ROWS)
                    .flatMap(step -> step.step().resultTopics())
                    .filter(topic -> !takesNoDeletes(topic))
                    .toList());
        }
    }

    /** Also for a step that is not part of the plan. */
    public Flow of(PlannedStep step) {
        Kind kind = kindOf(step);
        boolean isRows = kind == Kind.ROWS;
        PlannedStep previous = step.previous();
        return kind == null
                ? Flow.UNDECLARED
                : new Flow(
                        kind,
                        isRows && deletesMatter(step) && (mayRemember || !reshapes(step)),
                        remembers(step),
                        isRows
                                && previous != null
                                && previous.step().canRunAgain()
                                && of(previous).givesClaims(),
                        step.step().resultTopics().filter(this::takesNoDeletes).collect(Collectors.toSet()));
    }

    /** Whether the step reads a topic, and it or a later one keeps something for each row under the bytes of its key. */
    public boolean beginsKeptRows(PlannedStep first) {
        return first.previous() == null
                && steps.stream()
                        .filter(step -> step.name().equals(first.name()) || step.follows(first))
                        .anyMatch(step -> step.step().needsRows() || step.spec().follows() || remembers(step));
    }

    /** The topics whose partitions share tasks with that one's, as some step of the pipeline reads them together. It is among them. */
    public Set<String> readWith(String pipeline, String topic) {
        Set<String> together = new TreeSet<>(Set.of(topic));
        for (boolean grew = true; grew; ) {
            grew = together.addAll(steps.stream()
                    .filter(step -> step.pipeline().equals(pipeline)
                            && !Collections.disjoint(step.spec().sources(), together))
                    .flatMap(step -> step.spec().sources().stream())
                    .toList());
        }
        return together;
    }

    public boolean isCommandTopic(String topic) {
        return commandTopics.contains(topic);
    }

    /** Whether the step is given rows, whatever it makes of them. */
    public boolean isGivenRows(PlannedStep step) {
        return step.previous() != null
                ? resultKind(step.previous()) == Kind.ROWS
                : step.sourceTopics().stream().anyMatch(topic -> kindOf(topic) == Kind.ROWS);
    }

    public List<PlannedStep> remembering() {
        return steps.stream().filter(this::remembers).toList();
    }

    /** The aggregates that take a topic's records for rows, though nothing says that they are. */
    public List<PlannedStep> unsureAggregates() {
        return steps.stream()
                .filter(step -> step.step().needsRows()
                        && kindOf(step) == null
                        && hasKeysOfSource(step)
                        && !step.sourceTopics().isEmpty())
                .toList();
    }

    /** The step, and all that it leads to by {@code after} or through topics. */
    public List<PlannedStep> reachedFrom(PlannedStep step) {
        return graph.from(step);
    }

    /** The topic, and those to which steps pass its keys on. */
    public List<String> withKeysOf(String topic) {
        List<String> found = new ArrayList<>(List.of(topic));
        for (int next = 0; next < found.size(); next++) {
            String source = found.get(next);
            steps.stream()
                    .filter(step ->
                            step.resultKeyTopic().equals(source) && step.step().newKeys() == null)
                    .flatMap(step -> step.step().resultTopics())
                    .filter(other -> !found.contains(other))
                    .forEachOrdered(found::add);
        }
        return found;
    }

    void check() {
        for (PlannedStep step : steps) {
            if (step.sourceTopics().size() > 1
                    && (step.step().needsRows() || step.spec().follows() || remembers(step))
                    && !isBehindTotals(step)) {
                throw step.spec()
                        .invalid(
                                "keeps rows, but its chain reads " + step.sourceTopics()
                                        + ", and nothing orders two versions of a row that are in different topics.",
                                "Have a step write them to one topic, and read that. To total events, use @EventAggregate.");
            }
            DeleteRule rule = step.step().deletes();
            if (step.step().needsRows() && kindOf(step) == Kind.EVENTS) {
                throw step.spec()
                        .invalid(
                                "takes events, but totals rows: of the records with one key, only the last would count.",
                                "If a record does replace the one before with its key, set the topic's kind to rows. If each is to count, use @EventAggregate.");
            }
            if (step.spec().follows() && kindOf(step) != Kind.ROWS) {
                throw looping.contains(step.name())
                        ? step.spec()
                                .invalid(
                                        "has follow, but its results lead back to its source, so it would feed itself.",
                                        "Write them to another topic.")
                        : step.spec()
                                .invalid(
                                        "has follow, but does not take rows: a later record must replace the one before with its key.",
                                        "Set kind: rows on '" + step.sourceTopic()
                                                + "' if that is what it has, and take onDelete = DROP off the steps before. Events are joined without follow.");
            }
            if (rule == DeleteRule.ALWAYS && reshapes(step) && kindOf(step) != Kind.ROWS) {
                throw step.spec()
                        .invalid(
                                "has onDelete = PASS beside flatten or a new key, but does not take rows, so a delete does not tell which results it would remove.",
                                "Remove onDelete. Or make its input rows: neither events, nor a loop, nor the results of a step with onDelete = DROP.");
            }
            if (step.step().needsRows() && kindOf(step) == null && takesEventsOfHandler(step)) {
                log.warn(
                        "{} totals rows, but takes the events of a command handler: of those with one key, only the last counts. If that is meant, have it read a topic with kind: rows.",
                        step.spec());
            }
        }
    }

    private @Nullable Kind kindOf(PlannedStep step) {
        if (step.step().deletes() == DeleteRule.NEVER
                || (looping.contains(step.name()) && step.step().canRunAgain())) {
            return null;
        }
        if (step.previous() != null) {
            return resultKind(step.previous());
        }
        List<Kind> kinds = step.sourceTopics().stream()
                .flatMap(topic -> Stream.ofNullable(kindOf(topic)))
                .toList();
        // A delete in one of several topics must not be lost, so rows come first.
        return kinds.contains(Kind.ROWS) ? Kind.ROWS : kinds.isEmpty() ? null : Kind.EVENTS;
    }

    private @Nullable Kind kindOf(String topic) {
        Kind declared = declared(topic);
        return declared != null ? declared : rowTopics.contains(topic) ? Kind.ROWS : null;
    }

    /** Events that get new keys may well be rows under them. */
    private @Nullable Kind resultKind(PlannedStep step) {
        if (!step.step().canRunAgain()) {
            return step.step().gives() != null
                    ? step.step().gives()
                    : step.step().resultTopics().anyMatch(topic -> declared(topic) == Kind.EVENTS) ? Kind.EVENTS : null;
        }
        Kind kind = kindOf(step);
        return (kind == Kind.ROWS ? reshapes(step) && !mayRemember : step.step().newKeys() != null) ? null : kind;
    }

    private boolean remembers(PlannedStep step) {
        return mayRemember && reshapes(step) && kindOf(step) == Kind.ROWS && deletesMatter(step);
    }

    private boolean deletesMatter(PlannedStep step) {
        DeleteRule rule = step.step().deletes();
        return rule == DeleteRule.ALWAYS
                || (rule.appliesToRows()
                        && (step.spec().resultType() == null
                                || !step.step().resultTopics().allMatch(this::takesNoDeletes)
                                || graph.after(step).anyMatch(next -> next.previous() != null && deletesMatter(next))));
    }

    private boolean takesEventsOfHandler(PlannedStep step) {
        return graph.before(step)
                .filter(earlier -> !looping.contains(earlier.name()))
                .anyMatch(earlier -> earlier.step().canRunAgain()
                        ? earlier.step().newKeys() == null && takesEventsOfHandler(earlier)
                        : earlier.step().gives() == null);
    }

    @Nullable
    Kind declared(String topic) {
        return settings.apply(topic).kind();
    }

    /** A handler must not be sent a delete, nor an earlier command again. */
    private boolean takesNoDeletes(String topic) {
        return declared(topic) == null ? commandTopics.contains(topic) : declared(topic) == Kind.EVENTS;
    }

    private static boolean isBehindTotals(PlannedStep step) {
        return step.resumeAt() != null;
    }

    private static boolean hasKeysOfSource(PlannedStep step) {
        PlannedStep previous = step.previous();
        return previous == null
                || (previous.step().newKeys() == null && !previous.step().splits() && hasKeysOfSource(previous));
    }

    static boolean reshapes(PlannedStep step) {
        return step.step().canRunAgain() && (step.step().splits() || step.step().newKeys() != null);
    }
}
