package io.tributary.command.internal.server;

import java.util.ArrayDeque;
import java.util.Queue;

/** The parcels from one partition, in the order of its offsets. It says from where to send again after a crash. */
public final class Posted {

    private final Queue<Parcel> parcels = new ArrayDeque<>();

    void add(Parcel parcel) {
        parcels.add(parcel);
    }

    /** The first offset of the first parcel with a response that has not ended, or else the given one. */
    public long firstUnfinished(long next) {
        while (!parcels.isEmpty() && parcels.element().isFinished()) {
            parcels.remove();
        }
        return parcels.isEmpty() ? next : parcels.element().firstOffset();
    }
}
