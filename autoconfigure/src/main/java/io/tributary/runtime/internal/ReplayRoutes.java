package io.tributary.runtime.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.Origin;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.Replay;
import io.tributary.internal.Text;
import io.tributary.plan.internal.PlannedStep;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Decides what the replay of a dead letter means for each step. Wiring adds all steps before any task runs. */
public final class ReplayRoutes {

    private final Map<String, PlannedStep> steps = new ConcurrentHashMap<>();
    private final Set<String> keepingClaims = ConcurrentHashMap.newKeySet();

    /** A step that keeps claims has the current row of each key, and so needs no earlier step for a replay. */
    public void add(PlannedStep step, boolean keepsClaims) {
        if (keepsClaims) {
            keepingClaims.add(step.name());
        }
        steps.put(step.name(), step);
        steps.putIfAbsent(step.spec().id(), step);
    }

    /** The step that has this name, or has taken it over as its {@code state-name}. */
    public @Nullable PlannedStep step(String name) {
        PlannedStep found = steps.get(name);
        return found != null || name.isEmpty() ? found : steps.get(Text.dashed(name));
    }

    /** Why a record of that topic cannot be replayed into the step with this plan, or null if it can. */
    public @Nullable String obstacle(String name, String topic, @Nullable Origin wanted) {
        PlannedStep step = step(name);
        if (step == null) {
            return "there is no step '" + Text.line(name) + "' to replay into";
        }
        if (step.sourceTopics().isEmpty()) {
            return "the chain of '" + step.name() + "' starts in hand-written DSL, which takes no replays";
        }
        PlannedStep resumeAt = resumeAt(step, wanted);
        PlannedStep named = wanted == null ? null : step(wanted.resumeAt());
        boolean fits = resumeAt == null
                ? wanted != null
                        && wanted.resumeAt().isEmpty()
                        && step.sourceTopics().contains(topic)
                : named != null && named.name().equals(resumeAt.name());
        return fits ? null : "the letter does not tell the input of '" + step.name() + "' as its chain is now";
    }

    /** The step at which the replay of a letter begins, or null if that is the start of the chain. */
    public @Nullable PlannedStep resumeAt(PlannedStep step, @Nullable Origin wanted) {
        PlannedStep named = wanted == null ? null : step(wanted.resumeAt());
        return named != null && named.name().equals(step.name()) && keepingClaims.contains(step.name())
                ? step
                : step.resumeAt();
    }

    Role roleOf(PlannedStep step, @Nullable Replay replay) {
        PlannedStep target = replay == null ? step : step(replay.step());
        if (replay == null || (target != null && (target.name().equals(step.name()) || step.follows(target)))) {
            return Role.RUN;
        }
        if (target == null || !target.follows(step)) {
            return Role.NONE;
        }
        PlannedStep resumeAt = resumeAt(target, replay.wanted());
        return resumeAt != null && resumeAt.follows(step) ? Role.CARRY : Role.REBUILD;
    }

    /** For a replay that was held, or in a repartition topic, while a deploy took its step away. */
    static RecordFailure deadEnd() {
        return new RecordFailure(
                DeadLetterReason.STEP_FAILED, "It no longer leads to the step that failed", null, null);
    }

    enum Role {
        /** The record is no replay, or has reached the step that it is meant for. */
        RUN,
        /** The step gives its result again for a later one, and writes nothing. */
        REBUILD,
        /** Rebuilding begins only at a later step. */
        CARRY,
        /** The step is on another branch. */
        NONE
    }
}
