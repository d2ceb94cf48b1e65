package io.tributary.operations.internal;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.tributary.command.internal.ResponseStats;
import io.tributary.internal.Counts;
import io.tributary.internal.Text;
import io.tributary.runtime.internal.StepStats;
import io.tributary.serde.internal.Codecs;
import io.tributary.streams.internal.StreamsFeature;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.table.internal.DslJoins;
import io.tributary.table.internal.Rows;
import io.tributary.table.internal.Table;
import io.tributary.table.internal.Tables;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.StepWiring;
import io.tributary.view.internal.Views;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.streams.TopologyDescription;

/** Shows the counts of steps, tables and responses as meters. They are read on demand, and cost a record nothing. */
public final class StreamsMeters implements MeterBinder, StreamsFeature {

    private final StepWiring steps;
    private final Tables tables;
    private final Views views;
    private final DslJoins dslJoins;
    private final Codecs codecs;
    private final ResponseStats responses;
    private final StreamsStatus status;
    private final CompletableFuture<Void> topologyKnown = new CompletableFuture<>();

    public StreamsMeters(
            StepWiring steps,
            Tables tables,
            Views views,
            DslJoins dslJoins,
            Codecs codecs,
            ResponseStats responses,
            StreamsStatus status) {
        this.status = status;
        this.steps = steps;
        this.tables = tables;
        this.views = views;
        this.dslJoins = dslJoins;
        this.codecs = codecs;
        this.responses = responses;
    }

    /** A registry may be bound before or after the topology is built. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void bindTo(MeterRegistry registry) {
        topologyKnown.thenRun(() -> register(registry));
    }

    @Override
    public void verify(TopologyDescription topology) {
        topologyKnown.complete(null);
    }

    private void register(MeterRegistry registry) {
        Gauge.builder("tributary.standby", status, one -> one.isStandingBy() ? 1 : 0)
                .register(registry);
        List<StepNode> nodes = steps.nodes();
        nodes.forEach(node ->
                register(registry, node.stats(), Tags.of("step", node.spec().name())));
        nodes.stream()
                .filter(node -> node.spec().follows())
                .forEach(node -> registerView(registry, node.spec().name()));
        dslJoins.stats().forEach((name, stats) -> register(registry, stats, Tags.of("step", name)));
        tables.all().forEach(table -> register(registry, table, Tags.of("table", table.topic())));
        codecs.warnings()
                .forEach(topic -> counters(
                        registry,
                        "tributary.topic.warnings",
                        Tags.of("topic", topic.topic()),
                        "reason",
                        topic.counts()));
        codecs.warnings()
                .forEach(topic -> Gauge.builder(
                                "tributary.topic.wrong",
                                () -> codecs.memory().wrong().containsKey(topic.topic()) ? 1 : 0)
                        .tag("topic", topic.topic())
                        .register(registry));
        counters(registry, "tributary.responses", Tags.empty(), "outcome", responses.outcomes());
    }

    private void registerView(MeterRegistry registry, String step) {
        Supplier<Views.Figures> figures = () -> requireNonNull(views.figuresOf(step));
        Gauge.builder("tributary.view.rows", () -> figures.get().rows())
                .tag("step", step)
                .register(registry);
        Gauge.builder("tributary.view.unmatched", () -> figures.get().unmatched())
                .tag("step", step)
                .register(registry);
        TimeGauge.builder("tributary.view.lag", () -> figures.get().behindMillis(), TimeUnit.MILLISECONDS)
                .tag("step", step)
                .register(registry);
    }

    private static void register(MeterRegistry registry, StepStats stats, Tags tags) {
        counters(registry, "tributary.step.records", tags, "event", stats.events());
        counters(registry, "tributary.step.drops", tags, "reason", stats.drops());
        counters(registry, "tributary.step.dead.letters", tags, "reason", stats.deadLetters());
        Gauge.builder("tributary.step.waiting", stats, one -> one.held().doubleValue())
                .tags(tags)
                .register(registry);
        Gauge.builder(
                        "tributary.step.held.groups",
                        stats,
                        one -> one.heldGroups().count())
                .tags(tags)
                .register(registry);
        Gauge.builder("tributary.step.timers", stats, one -> one.timers().doubleValue())
                .tags(tags)
                .register(registry);
        Gauge.builder("tributary.step.in.flight", stats, one -> one.inFlight().doubleValue())
                .tags(tags)
                .register(registry);
        TimeGauge.builder("tributary.step.outage", stats, TimeUnit.MILLISECONDS, one ->
                        (double) one.outage().toMillis())
                .tags(tags)
                .register(registry);
        FunctionTimer.builder(
                        "tributary.step.time",
                        stats,
                        one -> one.calls().sum(),
                        one -> one.callNanos().doubleValue(),
                        TimeUnit.NANOSECONDS)
                .tags(tags)
                .register(registry);
    }

    private static void register(MeterRegistry registry, Table table, Tags tags) {
        Gauge.builder("tributary.table.rows", table, one -> (double) one.rowCount())
                .tags(tags)
                .register(registry);
        Gauge.builder("tributary.table.lag", table, one ->
                        (double) one.progress().lag())
                .tags(tags)
                .register(registry);
        Gauge.builder("tributary.table.cache.hit.ratio", table, Table::cacheHitRatio)
                .tags(tags)
                .register(registry);
        FunctionCounter.builder("tributary.table.lookups", table, one -> (double) one.sum(Rows::lookups))
                .tags(tags)
                .register(registry);
        FunctionCounter.builder("tributary.table.cache.misses", table, one -> (double) one.sum(Rows::loads))
                .tags(tags)
                .register(registry);
        FunctionCounter.builder("tributary.table.unreadable", table, one -> (double) one.sum(Rows::unreadable))
                .tags(tags)
                .register(registry);
    }

    private static <E extends Enum<E>> void counters(
            MeterRegistry registry, String name, Tags tags, String tag, Counts<E> counts) {
        for (E constant : counts.constants()) {
            FunctionCounter.builder(name, counts, all -> (double) all.get(constant))
                    .tags(tags)
                    .tag(tag, Text.dashed(constant.name()))
                    .register(registry);
        }
    }
}
