package io.tributary.plan.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Which steps lead to which, by {@code after} or through a topic. */
final class StepGraph {
    private final Map<String, List<PlannedStep>> after = new HashMap<>();
    private final Map<String, List<PlannedStep>> before = new HashMap<>();

    StepGraph(Collection<PlannedStep> steps) {
        Map<String, List<PlannedStep>> writers = new HashMap<>();
        steps.forEach(step -> step.step().resultTopics().distinct().forEach(topic -> add(writers, topic, step)));
        for (PlannedStep step : steps) {
            List<PlannedStep> earlier = step.previous() != null
                    ? List.of(step.previous())
                    : step.sourceTopics().stream()
                            .flatMap(topic -> writers.getOrDefault(topic, List.of()).stream())
                            .toList();
            before.put(step.name(), earlier);
            earlier.forEach(one -> add(after, one.name(), step));
        }
    }

    Stream<PlannedStep> after(PlannedStep step) {
        return after.getOrDefault(step.name(), List.of()).stream();
    }

    Stream<PlannedStep> before(PlannedStep step) {
        return before.getOrDefault(step.name(), List.of()).stream();
    }

    /** The step, and all that it leads to by any number of others. */
    List<PlannedStep> from(PlannedStep step) {
        List<PlannedStep> found = new ArrayList<>(List.of(step));
        Set<String> seen = new HashSet<>(Set.of(step.name()));
        for (int next = 0; next < found.size(); next++) {
            after(found.get(next)).filter(one -> seen.add(one.name())).forEach(found::add);
        }
        return found;
    }

    /** A way from the step back to itself, or an empty list. */
    List<PlannedStep> loopFrom(PlannedStep step) {
        List<PlannedStep> path = new ArrayList<>();
        return findWay(step, step, path, new HashSet<>()) ? path : List.of();
    }

    private boolean findWay(PlannedStep from, PlannedStep goal, List<PlannedStep> path, Set<String> seen) {
        path.add(from);
        for (PlannedStep next : after(from).toList()) {
            if (next.name().equals(goal.name()) || (seen.add(next.name()) && findWay(next, goal, path, seen))) {
                return true;
            }
        }
        path.remove(path.size() - 1);
        return false;
    }

    private static void add(Map<String, List<PlannedStep>> lists, String name, PlannedStep step) {
        lists.computeIfAbsent(name, unused -> new ArrayList<>()).add(step);
    }
}
