package io.tributary.plan.internal;

/**
 * A store or repartition topic that a kind of step can have. How it is built, which deploys it survives and what the console
 * shows of it all follow from this.
 *
 * @param suffix its name is {@code <step>.<suffix>}, and so must never change
 */
public record State(String suffix, Medium medium, Content content) {

    /** Records that are held for a call, a retry or an outage. Pausing the source keeps them few. */
    public static final State HELD = new State("waiting", Medium.MEMORY_THEN_DISK, Content.PASSING);

    /** The same store, for a step whose records may be held long and in great numbers. */
    public static final State HELD_LONG = new State(HELD.suffix, Medium.DISK, Content.PASSING);

    /** Brings the records with one key to one task. */
    public static final State INPUT = new State("input", Medium.REPARTITION, Content.PASSING);

    /** The keys that each row has produced. */
    public static final State PRODUCED = new State("produced", Medium.DISK, Content.BY_KEY);

    /** Brings the results with one key to one task, before they are written to their topic. */
    public static final State CLAIMED = new State("claimed", Medium.REPARTITION, Content.PASSING);

    /** The result of each row that has produced a key. */
    public static final State CLAIMS = new State("claims", Medium.DISK, Content.BY_KEY);

    /** The input rows of a view, each with what its steps have looked up and written for it. */
    public static final State VIEW = new State("view", Medium.DISK, Content.ALL_ROWS);

    /** How the name of its internal topic ends. */
    public String topicSuffix() {
        return "." + suffix + (medium == Medium.REPARTITION ? "-repartition" : "-changelog");
    }

    /** Where it is kept. */
    public enum Medium {
        DISK,
        CACHED_DISK,
        MEMORY,
        MEMORY_THEN_DISK,
        REPARTITION
    }

    /** What it holds. */
    public enum Content {
        /** Records on their way, which come out whichever partition they are in. */
        PASSING,
        /** Something for each key, which is lost to a key that moves to another partition. */
        BY_KEY,
        /** The same, and right only if the step has read its source from the start. */
        ALL_ROWS
    }
}
