package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tributary.aggregate.Emit;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.Agenda;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.StepRecord;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A total for each group and period. Of the windows that it has forgotten, a group remembers only from when to when they were. */
final class Windows implements EventTotals {

    private static final StoredFormat FORGOTTEN = new StoredFormat("forgotten windows", 1);

    private static final long LEAST_AFTER_END = Duration.ofHours(1).toMillis();

    private final StepTask task;
    private final Totals totals;
    private final Timeline timeline;
    private final Duration length;
    private final ZoneId zone;
    private final boolean isFinal;
    private final long grace;
    private final long keep;
    private Span recent = new Span(0, 0);

    Windows(StepTask task, Totals totals, Timeline timeline, AggregateSettings settings, ZoneId zone, long keep) {
        this.task = task;
        this.totals = totals;
        this.timeline = timeline;
        this.length = requireNonNull(settings.window());
        this.zone = zone;
        this.isFinal = settings.emit() == Emit.FINAL;
        this.grace = requireNonNullElse(settings.grace(), Duration.ZERO).toMillis();
        this.keep = keep;
    }

    @Override
    public Outcome add(StepRecord record, EventChange change) {
        byte[] group = requireNonNull(record.source().key());
        recent = recent.contains(change.time()) ? recent : Span.around(change.time(), length, zone);
        Span span = recent;
        byte[] cell = Cells.ofWindow(group, span);
        Total before = totals.find(cell);
        Span forgotten = before.isEmpty() ? forgotten(group) : null;
        if (forgotten != null && span.start() >= forgotten.start() && span.end() <= forgotten.end()) {
            totals.publishing.refuse(
                    requireNonNull(change.source()),
                    new RecordFailure(
                            DeadLetterReason.LATE,
                            "The event is of " + Instant.ofEpochMilli(change.time())
                                    + ", but its group's windows until " + Instant.ofEpochMilli(forgotten.end())
                                    + " are no longer kept. Raise keep to take such events",
                            null,
                            null));
            return Outcome.Ended.NOT_CALLED;
        }
        long now = task.now();
        Timing timing = new Timing(
                now,
                isFinal,
                before.isEmpty() ? Agenda.NEVER : Timing.of(before).planned());
        return totals.change(
                record, cell, before, List.of(), change.event(), change.source(), () -> planned(cell, timing, now));
    }

    @Override
    public Outcome tick(StepRecord record, byte[] cell, Total total, long time) {
        Timing timing =
                new Timing(Timing.of(total).lastEvent(), Timing.of(total).isUnpublished(), Agenda.NEVER);
        if (timing.isUnpublished() && Cells.spanOf(cell).end() + grace <= time) {
            return new Outcome.Call(record, bean -> totals.publishing.prepare(cell, total), update -> {
                totals.put(cell, total.with(planned(cell, new Timing(timing.lastEvent(), false, Agenda.NEVER), time)));
                totals.publishing.updated((Publishing.Update) requireNonNull(update), HeaderSets.empty(), null);
            });
        }
        if (timing.isUnpublished() || expiry(cell, timing) > time) {
            totals.put(cell, total.with(planned(cell, timing, time)));
        } else {
            forget(cell, total);
        }
        return Outcome.Ended.NOT_CALLED;
    }

    private long[] planned(byte[] cell, Timing timing, long now) {
        long wanted = timing.isUnpublished() ? Math.max(Cells.spanOf(cell).end() + grace, now) : expiry(cell, timing);
        return new long[] {
            timing.lastEvent(), timing.isUnpublished() ? 1 : 0, timeline.plan(cell, timing.planned(), wanted)
        };
    }

    /** A window that has not ended is never forgotten, so one from the far future makes no other late. */
    private long expiry(byte[] cell, Timing timing) {
        return Math.max(timing.lastEvent() + keep, Cells.spanOf(cell).end() + grace + Math.min(keep, LEAST_AFTER_END));
    }

    private void forget(byte[] cell, Total total) {
        byte[] group = Cells.WINDOWS.groupOf(cell);
        Span span = Cells.spanOf(cell);
        Span before = requireNonNullElse(forgotten(group), span);
        totals.forget(cell, total);
        totals.store.put(
                TotalsStore.reserved('f', 0, group),
                FORGOTTEN
                        .writer()
                        .int64(Math.min(before.start(), span.start()))
                        .int64(Math.max(before.end(), span.end()))
                        .toBytes());
    }

    private @Nullable Span forgotten(byte[] group) {
        byte[] stored = totals.store.get(TotalsStore.reserved('f', 0, group));
        FrameReader frame = stored == null ? null : FORGOTTEN.reader(stored);
        return frame == null ? null : new Span(frame.int64(), frame.int64());
    }

    /** @param lastEvent when that came, by the wall clock */
    private record Timing(long lastEvent, boolean isUnpublished, long planned) {
        static Timing of(Total total) {
            return new Timing(total.timing()[0], total.timing()[1] == 1, total.timing()[2]);
        }
    }
}
