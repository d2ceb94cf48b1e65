package io.tributary.plan.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Which steps lead to which, by {@code after} or through a topic. */
final class StepGraph {
    private final Collection<PlannedStep> steps;

    StepGraph(Collection<PlannedStep> steps) {
        this.steps = steps;
    }

    Stream<PlannedStep> after(PlannedStep step) {
        return steps.stream().filter(next -> leadsTo(step, next));
    }

    Stream<PlannedStep> before(PlannedStep step) {
        return steps.stream().filter(earlier -> leadsTo(earlier, step));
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

    private static boolean leadsTo(PlannedStep step, PlannedStep next) {
        return step.name().equals(next.spec().after())
                || step.step()
                        .resultTopics()
                        .anyMatch(topic -> topic.equals(next.spec().from()));
    }
}
