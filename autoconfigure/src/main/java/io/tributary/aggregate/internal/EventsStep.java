package io.tributary.aggregate.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tributary.aggregate.EventAggregate;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.plan.internal.Output;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.StepBean;
import io.tributary.plan.internal.StepKind;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepLogic;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.streams.internal.CaughtUp;
import io.tributary.topology.internal.Step;
import io.tributary.topology.internal.StepNode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A declared {@link EventAggregate}. */
public final class EventsStep implements AggregatingStep {

    private static final Logger log = LoggerFactory.getLogger(EventsStep.class);
    private static final State EVENTS = new State("events", State.Medium.REPARTITION, State.Content.BY_KEY);
    private static final State TIMELINE = new State("timeline", State.Medium.DISK, State.Content.BY_KEY);

    private final Aggregator aggregator;
    private final CaughtUp caughtUp;
    private final Cells cells;
    private final ZoneId zone;
    private final @Nullable EventTime time;

    private EventsStep(StepBean bean, CaughtUp caughtUp) {
        this.aggregator = Aggregator.of(bean);
        this.caughtUp = caughtUp;
        AggregateSettings set = aggregator.settings();
        this.cells = set.window() != null
                ? Cells.WINDOWS
                : set.last() != null ? Cells.OF_RECENT_EVENTS : Cells.OF_ALL_EVENTS;
        if (set.window() != null && set.last() != null) {
            throw bean.invalid(
                    "has both window and last.",
                    "Keep window for a total of each period, or last for one total that moves with time.");
        }
        if (set.window() != null && !Span.canAlign(set.window())) {
            throw bean.invalid(
                    "has a window of " + set.window() + ", which neither divides a day nor is whole days.",
                    "Choose one such as 15m, 1h or 7d, or use last.");
        }
        if (cells == Cells.OF_ALL_EVENTS
                && Stream.of(Text.orNull(set.at()), Text.orNull(set.zone()), set.keep())
                        .anyMatch(Objects::nonNull)) {
            throw bean.invalid(
                    "has at, zone or keep, but totals all events whatever their time.",
                    "Set window or last, or remove that setting.");
        }
        this.zone = zoneOf(bean, requireNonNullElse(Text.orNull(set.zone()), "Z"));
        String at = Text.orNull(set.at());
        this.time =
                at == null ? null : new EventTime(bean, at, aggregator.spec().valueType(), zone);
    }

    public static StepKind<Step> kind(CaughtUp caughtUp) {
        return new StepKind<>(
                "Aggregate",
                "aggregates",
                EventAggregate.class,
                Aggregator.ALTERNATIVES,
                List.of(EVENTS, TIMELINE),
                bean -> new EventsStep(bean, caughtUp));
    }

    @Override
    public Aggregator aggregator() {
        return aggregator;
    }

    @Override
    public void wire(StepNode events) {
        if (events.flows().isGivenRows(events.planned())) {
            log.warn(
                    "{} totals events, but takes rows: each version of a row counts, and a delete takes nothing away. Use @TableAggregate, or set kind: events on a source whose rows never change.",
                    spec());
        }
        Aggregator.Stores stores = aggregator.stores(events, cells == Cells.OF_ALL_EVENTS ? null : TIMELINE);
        Function<StepTask, Grouping> grouping = aggregator.grouping(events, stores);
        RowReader reader = new RowReader(events.planned(), stores.totals(), events.codecs());
        ToLongFunction<Object> times = time == null ? null : time.reader(events.codecs());
        CaughtUp.Mark mark = stores.timeline() == null ? null : caughtUp.mark();
        StepNode beyond = events.processAndRepartition(
                EVENTS,
                (task, changes) -> new EventsLogic(
                        task,
                        reader,
                        grouping.apply(task),
                        times,
                        cells,
                        stamp -> mark == null ? stamp : mark.written(stamp, task.now()),
                        changes));
        Function<StepTask, Totals> totals = aggregator.totals(beyond, stores, reader, cells);
        if (mark != null) {
            mark.follow(beyond);
        }
        beyond.process(task -> logic(task, totals.apply(task), stores.timeline(), mark), stores.all());
    }

    private StepLogic logic(
            StepTask task, Totals totals, @Nullable LoggedStore timelineStore, CaughtUp.@Nullable Mark mark) {
        AggregateSettings set = aggregator.settings();
        Timeline timeline =
                timelineStore == null ? null : new Timeline(task, timelineStore, requireNonNull(mark), cells);
        long keep = requireNonNullElse(set.keep(), Duration.ofDays(1)).toMillis();
        EventTotals kind = timeline == null
                ? (record, change) -> {
                    byte[] cell = cells.of(requireNonNull(record.source().key()));
                    return totals.change(
                            record,
                            cell,
                            totals.find(cell),
                            List.of(),
                            change.event(),
                            change.source(),
                            () -> Total.NO_TIMING);
                }
                : cells == Cells.WINDOWS
                        ? new Windows(task, totals, timeline, set, zone, keep)
                        : new RecentEvents(
                                task,
                                totals,
                                timeline,
                                requireNonNull(set.last()).toMillis(),
                                keep);
        HeldGroups groups = new HeldGroups(task, totals.store, record -> apply(record, kind, totals));
        if (timeline != null) {
            timeline.start(groups::submit);
        }
        return groups;
    }

    private Outcome apply(StepRecord record, EventTotals kind, Totals totals) {
        EventChange change =
                EventChange.fromBytes(requireNonNull(record.source().value()));
        byte[] cell = change.cell();
        SourceRecord replay = change.source();
        if (cell == null) {
            return kind.add(record, change);
        }
        Total total = cells.has(cell) ? totals.find(cell) : Total.NONE;
        if (replay == null) {
            return total.timing().length == 0
                    ? Outcome.Ended.NOT_CALLED
                    : kind.tick(record, cell, total, change.time());
        }
        if (total.isEmpty() && cells == Cells.WINDOWS) {
            totals.publishing.refuse(
                    replay, new RecordFailure(DeadLetterReason.LATE, "The window is no longer kept", null, null));
            return Outcome.Ended.NOT_CALLED;
        }
        return totals.giveAgain(record, cell, total, replay);
    }

    /** A group has many windows, so their topic must not be compacted. */
    @Override
    public List<Output> outputs() {
        return aggregator.outputs(cells == Cells.WINDOWS ? TopicUse.Role.OUTPUT : TopicUse.Role.TABLE_OUTPUT);
    }

    @Override
    public TopicSettings.Kind gives() {
        return cells == Cells.WINDOWS ? TopicSettings.Kind.EVENTS : TopicSettings.Kind.ROWS;
    }

    private static ZoneId zoneOf(StepBean bean, String name) {
        try {
            return ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                    .filter(name::equalsIgnoreCase)
                    .findFirst()
                    .orElse(name));
        } catch (DateTimeException ex) {
            throw bean.invalid(
                    "has the zone \"" + Text.line(name) + "\", which is not known.",
                    "Name one such as America/New_York, or an offset such as +02:00.");
        }
    }
}
