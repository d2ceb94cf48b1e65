package io.tributary.deadletter;

import java.util.function.Consumer;

/** How letters are replayed. Immutable. */
public final class ReplayOptions {
    private final boolean forced;
    private final boolean dryRun;
    private final Consumer<ReplayReport> progress;

    private ReplayOptions(boolean forced, boolean dryRun, Consumer<ReplayReport> progress) {
        this.forced = forced;
        this.dryRun = dryRun;
        this.progress = progress;
    }

    /** A real replay that skips what is not safe. */
    public static ReplayOptions defaults() {
        return new ReplayOptions(false, false, report -> {});
    }

    /** Also where it cannot be told whether a replay would overwrite something newer, or repeat a command. A superseded letter still does not run. */
    public ReplayOptions forced() {
        return new ReplayOptions(true, dryRun, progress);
    }

    /** Only tells what would happen. */
    public ReplayOptions dryRun() {
        return new ReplayOptions(forced, true, progress);
    }

    /** Tells the listener how far the replay has come, every few hundred letters and on the caller's thread. */
    public ReplayOptions withProgress(Consumer<ReplayReport> listener) {
        return new ReplayOptions(forced, dryRun, listener);
    }

    /** Whether {@link #forced()} was asked for. */
    public boolean isForced() {
        return forced;
    }

    /** Whether {@link #dryRun()} was asked for. */
    public boolean isDryRun() {
        return dryRun;
    }

    /** The listener. */
    public Consumer<ReplayReport> progress() {
        return progress;
    }
}
