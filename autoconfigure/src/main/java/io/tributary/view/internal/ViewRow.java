package io.tributary.view.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.cluster.TopicLimit;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.table.internal.follow.FollowedTables;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** One input row of a view, and what each of its steps has done for it. */
final class ViewRow {

    private static final StoredFormat FORMAT = new StoredFormat("row of a view", 1);
    private static final int DUE = 1;
    private static final int RERUN = 2;
    private static final int GONE = 4;

    final Bytes id;
    final Slot[] slots;

    /** The latest record, or null if that was too large or the row has been removed. */
    byte @Nullable [] input;

    /** Whether it must be run, whatever its lookups would find. */
    boolean due;

    /** Whether something other than its input has caused the last run. */
    boolean rerun;

    /** Whether the latest record is a delete. */
    boolean gone;

    /** What the store has, or null. */
    private byte @Nullable [] stored;

    private Slot[] storedSlots = {};
    private boolean wasThere;

    ViewRow(Bytes id, int members, Slot initial) {
        this.id = id;
        this.slots = new Slot[members];
        Arrays.fill(slots, initial);
    }

    /** Several rows can have one key, once a step has split or re-keyed them. No id begins with a zero. */
    static Bytes idOf(StepRecord record) {
        byte[] row = record.source().origin().row();
        byte[] key = requireNonNull(record.keyBytes());
        return Bytes.wrap(ByteBuffer.allocate(1 + row.length + key.length)
                .put((byte) (1 + row.length))
                .put(row)
                .put(key)
                .array());
    }

    static byte[] keyIn(Bytes id) {
        return Arrays.copyOfRange(id.get(), id.get()[0], id.get().length);
    }

    /** A step that has joined the view may have written the row before, and one that has left is forgotten. */
    static ViewRow fromBytes(Bytes id, byte[] stored, List<Member> members) {
        FrameReader frame = FORMAT.reader(stored);
        int flags = frame.int32();
        ViewRow row = new ViewRow(id, members.size(), (flags & GONE) != 0 ? Slot.EMPTY : Slot.UNKNOWN);
        row.due = (flags & DUE) != 0;
        row.rerun = (flags & RERUN) != 0;
        row.gone = (flags & GONE) != 0;
        row.input = frame.bytesOrNull();
        while (frame.hasMore()) {
            int step = frame.int32();
            Slot slot = Slot.readFrom(frame);
            for (Member member : members) {
                if (member.id() == step) {
                    row.slots[member.number()] = slot;
                }
            }
        }
        row.stored = stored;
        row.storedSlots = row.slots.clone();
        row.wasThere = !row.gone;
        return row;
    }

    /** Null once nothing is left of a deleted row. */
    byte @Nullable [] toBytes(List<Member> members) {
        if (gone && !due && Stream.of(slots).noneMatch(slot -> slot.mayHaveResults() || slot.letter() != 0)) {
            return null;
        }
        FrameWriter frame = FORMAT.writer((int) size())
                .int32((due ? DUE : 0) | (rerun ? RERUN : 0) | (gone ? GONE : 0))
                .bytes(input);
        for (Member member : members) {
            slots[member.number()].writeTo(frame.int32(member.id()));
        }
        return frame.toBytes();
    }

    byte @Nullable [] stored() {
        return stored;
    }

    Slot storedSlot(int number) {
        return stored == null ? Slot.EMPTY : storedSlots[number];
    }

    /** Whether it counted as a row when it was read. */
    boolean wasThere() {
        return wasThere;
    }

    /** At least as many bytes as its record in the changelog takes. */
    long size() {
        long size = TopicLimit.size(id.get(), input, List.of()) + 1 + 2 * Integer.BYTES;
        for (Slot slot : slots) {
            size += slot.size();
        }
        return size;
    }

    boolean isStale(FollowedTables tables) {
        for (Slot slot : slots) {
            if (slot.lookups().areStale(tables)) {
                return true;
            }
        }
        return false;
    }

    boolean hasLetter() {
        return Stream.of(slots).anyMatch(slot -> slot.letter() != 0);
    }
}
