package io.tributary.aggregate;

/** Which of a group's totals are published. */
public enum Emit {

    /** The total after each update, at once. */
    EACH,

    /** As {@link #EACH}, but only if it differs from the one before. */
    CHANGES,

    /** The latest total of each updated group, at most once per interval of wall-clock time, also on an idle topic. */
    LATEST,
    /** For a window: its total once it has ended, the step has caught up and the grace has passed. A later event gives a correction. */
    FINAL
}
