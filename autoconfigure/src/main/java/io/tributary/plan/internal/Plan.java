package io.tributary.plan.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.settings.TopicSettings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The enabled steps, checked against each other. Each comes after the one that it follows. */
public final class Plan<S extends StepDeclaration> {

    /** The two names that are left out are taken by the dispatcher's group and by a file in the state directory. */
    private static final Pattern PIPELINE = Pattern.compile("(?!(dispatcher|tributary)$)[a-zA-Z0-9][a-zA-Z0-9-]{0,49}");

    private final Map<String, S> declared = new TreeMap<>();
    private final Map<String, PlannedStep> planned = new LinkedHashMap<>();

    private final List<State> knownStates;
    private final Function<String, TopicSettings> topics;
    private volatile Flows flows;

    /** Takes all steps, also those that are switched off. */
    Plan(Collection<S> steps, List<State> knownStates, Function<String, TopicSettings> topics) {
        this.topics = topics;
        this.knownStates = knownStates;
        steps.forEach(step -> declared.put(step.spec().name(), step));
        steps.stream().filter(step -> step.spec().settings().enabled()).forEach(step -> place(step, new ArrayList<>()));
        rejectSharedOwners();
        flows = new Flows(planned.values(), topics, true);
        flows.check();
    }

    public Flows flows() {
        return flows;
    }

    /** Has no step store what its rows produce. It must come before any is wired. */
    public void rememberNothing() {
        flows = new Flows(planned.values(), topics, false);
    }

    /** What the step could suffer in a crash under at-least-once, or null if no more than duplicates. */
    public @Nullable String atLeastOnceRisk(PlannedStep step) {
        String own = step.step().atLeastOnceRisk();
        return own == null && flows.of(step).remembers() ? "can keep the results of a deleted row" : own;
    }

    public Collection<PlannedStep> steps() {
        return planned.values();
    }

    /** The state that any kind of step can have, by which the topics of earlier plans are understood. */
    public List<State> knownStates() {
        return knownStates;
    }

    public S declarationOf(PlannedStep step) {
        return requireNonNull(declared.get(step.spec().name()));
    }

    public List<PlannedStep> stepsIn(String pipeline) {
        return steps().stream().filter(step -> step.pipeline().equals(pipeline)).toList();
    }

    /** The names of the pipelines, without the default one. */
    public SortedSet<String> pipelines() {
        return steps().stream()
                .map(PlannedStep::pipeline)
                .filter(name -> !name.equals(PlannedStep.DEFAULT_PIPELINE))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Whether there is a step with this id, if only one that is switched off. */
    public boolean declares(String id) {
        return declared.values().stream().anyMatch(step -> step.spec().id().equals(id));
    }

    public boolean writes(Output output) {
        return steps().stream().anyMatch(step -> step.step().outputs().contains(output));
    }

    /** Plans a step that is not part of the plan, such as hand-written DSL. */
    public PlannedStep locate(StepDeclaration step) {
        return locate(step, new ArrayList<>());
    }

    private PlannedStep place(StepDeclaration step, List<String> path) {
        PlannedStep placed = planned.get(step.spec().name());
        if (placed == null) {
            placed = locate(step, path);
            planned.put(step.spec().name(), placed);
        }
        return placed;
    }

    private PlannedStep locate(StepDeclaration step, List<String> path) {
        StepSpec spec = step.spec();
        if (path.contains(spec.name())) {
            throw spec.invalid(
                    "comes after itself: "
                            + String.join(" after ", path.subList(path.indexOf(spec.name()), path.size())) + " after "
                            + spec.name() + ".",
                    "Start the chain at a topic: give one of these steps 'from' in place of 'after'.");
        }
        path.add(spec.name());
        boolean hasSource = !spec.sources().isEmpty() || step.isFedByDsl();
        if (hasSource == (spec.after() != null)) {
            throw spec.invalid(
                    "has " + (!hasSource ? "neither 'from' nor" : "both 'from' and") + " 'after'.",
                    "Set exactly one: 'from' for a topic, or 'after' for the bean name of the step before.");
        }
        PlannedStep located = hasSource
                ? PlannedStep.first(step)
                : place(previous(spec), path).followedBy(step);
        checkPipeline(located);
        for (TopicUse use : step.topics()) {
            if (located.sourceTopics().contains(use.topic())
                    && use.role().isOutput()
                    && !located.followsOwnerOfSource()) {
                throw spec.invalid(
                        "writes to '" + use.topic()
                                + "', which is also the source of its chain, so records would circle for ever.",
                        "Write to another topic.");
            }
        }
        return located;
    }

    private static void checkPipeline(PlannedStep step) {
        String named = Text.orNull(step.spec().settings().pipeline());
        if (named != null && !PIPELINE.matcher(named).matches()) {
            throw step.spec()
                    .invalid(
                            "has the pipeline \"" + Text.line(named) + "\", which cannot be part of an application id.",
                            "Use up to 50 ASCII letters, digits and dashes, but not 'dispatcher' or 'tributary'.");
        }
        if (named != null && !named.equals(step.pipeline())) {
            throw step.spec()
                    .invalid(
                            "has a pipeline, but is not the first step of its chain.",
                            "Set the pipeline on the first step. To run this one apart, have the step before write a topic, and read that with 'from'.");
        }
    }

    private StepDeclaration previous(StepSpec spec) {
        StepDeclaration previous = declared.get(requireNonNull(spec.after()));
        if (previous == null) {
            throw spec.invalid(
                    "comes after \"" + spec.after() + "\", but there is no step of that name.",
                    StartupException.oneOf(declared.keySet().stream()
                            .filter(name -> !name.equals(spec.name()))
                            .toList()));
        }
        if (!previous.spec().settings().enabled()) {
            throw spec.invalid(
                    "comes after " + previous.spec() + ", which is switched off.",
                    "Enable that step, or switch off this one too.");
        }
        return previous;
    }

    private void rejectSharedOwners() {
        Map<String, StepSpec> owners = new HashMap<>();
        for (PlannedStep step : steps()) {
            if (step.step().ownsSource() && step.sourceTopics().size() > 1) {
                throw step.spec()
                        .invalid(
                                "has several topics in 'from', but owns its source.",
                                "Name one, and have a step bring the records of the others there.");
            }
            StepSpec other = step.step().ownsSource() ? owners.put(step.sourceTopic(), step.spec()) : null;
            if (other != null) {
                throw step.spec()
                        .invalid(
                                "and " + other + " both own the topic '" + step.sourceTopic() + "'.",
                                "Give each a topic of its own.");
            }
        }
    }
}
