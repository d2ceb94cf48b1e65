package io.tributary.runtime.internal;

import java.time.Duration;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What a step that holds records asks of its thread's consumer. Only that thread changes it. */
public final class Valve {

    private final TopicPartition partition;
    private boolean full;
    private volatile @Nullable Duration patience;

    Valve(TopicPartition partition) {
        this.partition = partition;
    }

    /** While any step is full, its partition gives no records. */
    public void setFull(boolean isFull) {
        full = isFull;
    }

    /** How long a poll may wait while the step has calls in flight, or null if it has none. */
    public void setPatience(@Nullable Duration longestPoll) {
        patience = longestPoll;
    }

    TopicPartition partition() {
        return partition;
    }

    boolean isFull() {
        return full;
    }

    @Nullable
    Duration patience() {
        return patience;
    }
}
