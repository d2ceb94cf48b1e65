package io.tributary.internal;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;

/** A counter for each constant of an enum. */
public final class Counts<E extends Enum<E>> {

    private final Map<E, LongAdder> counters;

    public Counts(Class<E> type) {
        counters = new EnumMap<>(type);
        EnumSet.allOf(type).forEach(constant -> counters.put(constant, new LongAdder()));
    }

    public void add(E constant) {
        requireNonNull(counters.get(constant)).increment();
    }

    public void add(E constant, long amount) {
        requireNonNull(counters.get(constant)).add(amount);
    }

    public long get(E constant) {
        return requireNonNull(counters.get(constant)).sum();
    }

    /** The current counts, by dashed name. */
    public Map<String, Long> byName() {
        Map<String, Long> counts = new LinkedHashMap<>();
        counters.forEach((constant, counter) -> counts.put(Text.dashed(constant.name()), counter.sum()));
        return counts;
    }

    public Set<E> constants() {
        return counters.keySet();
    }
}
