package io.tributary.command.internal.server;

import java.util.Map;
import java.util.TreeMap;

/**
 * Gives each task that writes responses a partition of the outbox to itself. An open transaction holds back every reader of
 * the partitions that it has written, so a shared one would let one slow command delay all responses.
 */
public final class OutboxSlots {
    private volatile Map<String, Integer> partitions = Map.of();

    /** Takes the number of partitions of each topic whose tasks write responses. Until then each counts as having one. */
    public void learn(Map<String, Integer> bySource) {
        partitions = new TreeMap<>(bySource);
    }

    public int partitionsOf(String source) {
        return partitions.getOrDefault(source, 1);
    }

    public int slotOf(String source, int partition) {
        return partition
                + partitions.entrySet().stream()
                        .takeWhile(earlier -> !earlier.getKey().equals(source))
                        .mapToInt(Map.Entry::getValue)
                        .sum();
    }

    public int count() {
        return partitions.values().stream().mapToInt(count -> count).sum();
    }
}
