package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.Replay;
import java.util.HashSet;
import java.util.Set;

/** The steps before and after one step in its chain, which decide what it does with a replay. Wiring completes this before any task runs. */
public final class Relatives {
    private final String step;
    private final Set<String> before = new HashSet<>();
    private final Set<String> after = new HashSet<>();

    public Relatives(String step) {
        this.step = step;
    }

    public void follows(Relatives earlier) {
        before.add(earlier.step);
        earlier.after.add(step);
    }

    /** A replay is for its step, and for those that rebuild its input or take its results. No other branch sees it. */
    boolean takes(Replay replay) {
        return step.equals(replay.step()) || after.contains(replay.step()) || before.contains(replay.step());
    }

    boolean rebuilds(Replay replay) {
        return after.contains(replay.step());
    }

    /** Whether rebuilding begins only at a later step. */
    boolean onlyCarries(Replay replay) {
        return after.contains(replay.wanted().resumeAt());
    }
}
