package io.tributary.topology.internal.plan;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.StartupException;
import io.tributary.internal.cluster.TopicUse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The enabled steps, checked against each other. Each comes after the one that it follows. */
public final class Plan<S extends StepDeclaration> {

    private final Map<String, S> declared = new TreeMap<>();
    private final Map<String, PlannedStep> planned = new LinkedHashMap<>();

    /** Takes all steps, also those that are switched off. */
    Plan(Collection<S> steps) {
        steps.forEach(step -> declared.put(step.spec().name(), step));
        steps.stream().filter(step -> step.spec().settings().enabled()).forEach(step -> place(step, new ArrayList<>()));
        rejectSharedOwners();
    }

    public Collection<PlannedStep> steps() {
        return planned.values();
    }

    public S declarationOf(PlannedStep step) {
        return requireNonNull(declared.get(step.spec().name()));
    }

    /** For each step that needs exactly-once, what it could suffer without. */
    public List<String> atLeastOnceRisks() {
        return steps().stream()
                .filter(step -> step.step().atLeastOnceRisk() != null)
                .map(step -> step.spec() + " " + step.step().atLeastOnceRisk())
                .toList();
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
        String from = spec.from();
        if ((from == null) == (spec.after() == null)) {
            throw spec.invalid(
                    "has " + (from == null ? "neither 'from' nor" : "both 'from' and") + " 'after'.",
                    "Set exactly one: 'from' for a topic, or 'after' for the bean name of the step before.");
        }
        PlannedStep located = from != null
                ? PlannedStep.first(step, from)
                : place(previous(spec), path).followedBy(step);
        for (TopicUse use : step.topics()) {
            if (use.topic().equals(located.sourceTopic()) && use.role().isOutput()) {
                throw spec.invalid(
                        "writes to '" + use.topic()
                                + "', which is also the source of its chain, so records would circle for ever.",
                        "Write to another topic.");
            }
        }
        return located;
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
