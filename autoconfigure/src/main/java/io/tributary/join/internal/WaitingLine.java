package io.tributary.join.internal;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The order among a task's parked records. Each operation takes constant time. Only {@link #rowArrived} may be called
 * from another thread.
 */
final class WaitingLine {

    private final Set<Ticket> byAge = new LinkedHashSet<>();
    private final Map<Bytes, Ticket> lastOfKey = new HashMap<>();
    private final Map<Bytes, Set<Ticket>> byRow = new ConcurrentHashMap<>();
    private final Queue<Bytes> arrivedRows = new ConcurrentLinkedQueue<>();

    /** Tickets that are first for their stream key, and whose row may be there. */
    private final Queue<Ticket> candidates = new ArrayDeque<>();

    int size() {
        return byAge.size();
    }

    boolean holds(@Nullable Bytes streamKey) {
        return streamKey != null && lastOfKey.containsKey(streamKey);
    }

    void add(Ticket ticket) {
        byAge.add(ticket);
        Ticket before = ticket.streamKey == null ? null : lastOfKey.put(ticket.streamKey, ticket);
        if (before == null) {
            candidates.add(ticket);
        } else {
            before.next = ticket;
        }
    }

    /** The oldest ticket, which is necessarily the first for its stream key. */
    @Nullable
    Ticket oldest() {
        return byAge.isEmpty() ? null : byAge.iterator().next();
    }

    @Nullable
    Ticket nextCandidate() {
        while (true) {
            Ticket candidate = candidates.poll();
            if (candidate == null) {
                Bytes row = arrivedRows.poll();
                if (row == null) {
                    return null;
                }
                candidates.addAll(requireNonNullElse(byRow.remove(row), Set.of()));
            } else if (byAge.contains(candidate)) {
                return candidate;
            }
        }
    }

    /** Must come before the lookup, or a row that arrives between the two goes unnoticed. */
    void listenForRow(Ticket ticket) {
        if (ticket.mappedKey != null) {
            byRow.computeIfAbsent(ticket.mappedKey, row -> new LinkedHashSet<>(2))
                    .add(ticket);
        }
    }

    void rowArrived(Bytes row) {
        if (byRow.containsKey(row)) {
            arrivedRows.add(row);
        }
    }

    void remove(Ticket first) {
        byAge.remove(first);
        if (first.mappedKey != null) {
            byRow.computeIfPresent(
                    first.mappedKey, (row, tickets) -> tickets.remove(first) && tickets.isEmpty() ? null : tickets);
        }
        if (first.next != null) {
            candidates.add(first.next);
        } else if (first.streamKey != null) {
            lastOfKey.remove(first.streamKey);
        }
    }
}
