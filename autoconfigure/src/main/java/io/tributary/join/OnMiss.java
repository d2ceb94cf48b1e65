package io.tributary.join;

/** What an inner join does with a record that has no row. Either way it is counted. */
public enum OnMiss {

    /** Write it to the dead-letter topic. */
    DEAD_LETTER,

    /** Leave it out, as Kafka's own join does. */
    DROP
}
