package io.tributary.replay.internal;

/** Where a letter is in the dead-letter topic. */
record LetterId(int partition, long offset) {
    @Override
    public String toString() {
        return partition + "-" + offset;
    }
}
