package io.tributary.topology.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Mistake;
import io.tributary.internal.TopicUse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The enabled steps, checked against each other. Each comes after the one that it follows. */
final class Plan {

    private final Map<String, Step> declared = new TreeMap<>();
    private final Map<String, PlannedStep> planned = new LinkedHashMap<>();

    Plan(List<Step> steps) {
        steps.forEach(step -> declared.put(step.spec().name(), step));
        steps.stream().filter(step -> step.spec().settings().enabled()).forEach(step -> place(step, new ArrayList<>()));
        rejectSharedOwners();
    }

    Collection<PlannedStep> steps() {
        return planned.values();
    }

    /** Plans a step that is not part of the plan, such as hand-written DSL. */
    PlannedStep locate(Step step) {
        return locate(step, new ArrayList<>());
    }

    private PlannedStep place(Step step, List<String> path) {
        PlannedStep placed = planned.get(step.spec().name());
        if (placed == null) {
            placed = locate(step, path);
            planned.put(step.spec().name(), placed);
        }
        return placed;
    }

    private PlannedStep locate(Step step, List<String> path) {
        StepSpec spec = step.spec();
        if (path.contains(spec.name())) {
            throw spec.mistake(
                    "comes after itself: "
                            + String.join(" after ", path.subList(path.indexOf(spec.name()), path.size())) + " after "
                            + spec.name() + ".",
                    "Start the chain at a topic: give one of these steps 'from' in place of 'after'.");
        }
        path.add(spec.name());
        String from = spec.from();
        if ((from == null) == (spec.after() == null)) {
            throw spec.mistake(
                    "has " + (from == null ? "neither 'from' nor" : "both 'from' and") + " 'after'.",
                    "Set exactly one: 'from' for a topic, or 'after' for the bean name of the step before.");
        }
        PlannedStep located = from != null
                ? PlannedStep.first(step, from)
                : place(previous(spec), path).followedBy(step);
        for (TopicUse use : step.topics()) {
            if (use.topic().equals(located.sourceTopic())
                    && (use.role() == TopicUse.Role.OUTPUT || use.role() == TopicUse.Role.TABLE_OUTPUT)) {
                throw spec.mistake(
                        "writes to '" + use.topic()
                                + "', which is also the source of its chain, so records would circle for ever.",
                        "Write to another topic.");
            }
        }
        return located;
    }

    private Step previous(StepSpec spec) {
        Step previous = declared.get(requireNonNull(spec.after()));
        if (previous == null) {
            throw spec.mistake(
                    "comes after \"" + spec.after() + "\", but there is no step of that name.",
                    Mistake.oneOf(declared.keySet().stream()
                            .filter(name -> !name.equals(spec.name()))
                            .toList()));
        }
        if (!previous.spec().settings().enabled()) {
            throw spec.mistake(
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
                        .mistake(
                                "and " + other + " both own the topic '" + step.sourceTopic() + "'.",
                                "Give each a topic of its own.");
            }
        }
    }
}
