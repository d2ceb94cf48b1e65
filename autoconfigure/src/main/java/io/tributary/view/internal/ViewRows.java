package io.tributary.view.internal;

import io.tributary.runtime.internal.StepTask;
import io.tributary.table.internal.follow.FollowedTables;
import io.tributary.table.internal.follow.LookupSource;
import io.tributary.table.internal.follow.Lookups;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** The rows of a view in one task. Whatever is saved is counted, and entered into the index from lookups to rows. */
final class ViewRows {

    private static final byte[] FIRST_ID = {1};

    final Dependents dependents;

    private final View view;
    private final FollowedTables tables;
    private final KeyValueStore<byte[], byte[]> store;

    /** The tables and indexes whose changes can concern a row. */
    private final Set<Integer> sources = ConcurrentHashMap.newKeySet();

    private final AtomicLong count = new AtomicLong();
    private final AtomicLongArray unmatched;
    private ViewNote note;
    private boolean hasNote;

    /** The last id that has been counted since the task opened, or null if all have. */
    private @Nullable Bytes countedUpTo;

    ViewRows(View view, StepTask task) {
        this.view = view;
        this.tables = view.tables.followed();
        this.store = view.store.in(task.context());
        this.unmatched = new AtomicLongArray(view.members.size());
        this.dependents = new Dependents(
                task.context().stateDir().toPath().resolve(view.store.name() + ".index"),
                task.context().appConfigs(),
                view::bytesForTask);
        task.onClose(dependents::clear);
        byte[] stored = store.get(ViewNote.KEY);
        hasNote = stored != null;
        note = stored != null ? ViewNote.fromBytes(stored) : new ViewNote(view.code(), task.now(), Set.of());
        countedUpTo = hasNote ? Bytes.wrap(ViewNote.KEY) : null;
    }

    /** Whether no row has ever been stored. */
    boolean isNew() {
        return !hasNote;
    }

    ViewNote note() {
        return note;
    }

    void setNote(ViewNote next) {
        if (!hasNote || !next.equals(note)) {
            store.put(ViewNote.KEY, next.toBytes());
        }
        note = next;
        hasNote = true;
    }

    /** For any thread, as are the counts. */
    boolean uses(int source) {
        return sources.contains(source);
    }

    long count() {
        return count.get();
    }

    long unmatched(Member member) {
        return unmatched.get(member.number());
    }

    @Nullable
    ViewRow find(Bytes id) {
        byte[] stored = store.get(id.get());
        return stored == null ? null : ViewRow.fromBytes(id, stored, view.members);
    }

    /** Returns whether the row is the first to use one of its tables, whose changes have so not been watched till now. */
    boolean save(ViewRow row) {
        byte[] bytes = row.toBytes(view.members);
        if (Arrays.equals(bytes, row.stored())) {
            return false;
        }
        if (!hasNote) {
            setNote(note);
        }
        store.put(row.id.get(), bytes);
        boolean isCounted = countedUpTo == null || row.id.compareTo(countedUpTo) <= 0;
        int known = sources.size();
        for (int number = 0; number < row.slots.length; number++) {
            Slot before = row.storedSlot(number);
            Slot after = bytes == null ? Slot.EMPTY : row.slots[number];
            if (!before.lookups().asksTheSameAs(after.lookups())) {
                dependents.outdate(before.lookups().weight());
                enter(row.id, after.lookups());
            }
            if (isCounted && before.unmatched() != after.unmatched()) {
                unmatched.addAndGet(number, after.unmatched() ? 1 : -1);
            }
        }
        if (isCounted && row.wasThere() == row.gone) {
            count.addAndGet(row.gone ? -1 : 1);
        }
        return sources.size() > known;
    }

    /** Enters the next few rows into the index, counts them unless an earlier sweep has, and returns their ids. */
    List<Bytes> sweep(@Nullable Bytes last, int most) {
        List<Bytes> ids = new ArrayList<>(most);
        try (KeyValueIterator<byte[], byte[]> all =
                store.range(last == null ? FIRST_ID : Arrays.copyOf(last.get(), last.get().length + 1), null)) {
            while (ids.size() < most && all.hasNext()) {
                KeyValue<byte[], byte[]> next = all.next();
                ViewRow row = ViewRow.fromBytes(Bytes.wrap(next.key), next.value, view.members);
                ids.add(row.id);
                for (int number = 0; number < row.slots.length; number++) {
                    enter(row.id, row.slots[number].lookups());
                    unmatched.addAndGet(number, countedUpTo != null && row.slots[number].unmatched() ? 1 : 0);
                }
                count.addAndGet(countedUpTo != null && !row.gone ? 1 : 0);
            }
        }
        countedUpTo = countedUpTo == null || ids.isEmpty() ? null : ids.get(ids.size() - 1);
        return ids;
    }

    private void enter(Bytes id, Lookups lookups) {
        lookups.forEachTrigger(tables, this::use, trigger -> dependents.add(trigger, id));
        dependents.entered(lookups.weight());
    }

    private void use(LookupSource source) {
        if (!uses(source.id())) {
            sources.add(source.id());
            setNote(note.withTable(source.topic()));
        }
    }
}
