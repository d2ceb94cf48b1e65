package io.tributary.topology.internal.wiring;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Types;
import io.tributary.serde.internal.Codecs;
import io.tributary.topology.internal.holding.Awaiting;
import io.tributary.topology.internal.holding.Holder;
import io.tributary.topology.internal.holding.Holding;
import io.tributary.topology.internal.holding.HoldingStore;
import io.tributary.topology.internal.plan.Output;
import io.tributary.topology.internal.plan.PlannedStep;
import io.tributary.topology.internal.plan.StepSpec;
import io.tributary.topology.internal.task.Caller;
import io.tributary.topology.internal.task.LoggedStore;
import io.tributary.topology.internal.task.ProcessorDefinition;
import io.tributary.topology.internal.task.Sink;
import io.tributary.topology.internal.task.StepCodecs;
import io.tributary.topology.internal.task.StepLogic;
import io.tributary.topology.internal.task.StepRecord;
import io.tributary.topology.internal.task.StepStats;
import io.tributary.topology.internal.task.StepTask;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/** A step's place in the topology: one processor, whose children are addressed by name. */
public final class StepNode {

    private final String name;
    private final PlannedStep planned;
    private final KStream<byte[], Object> input;
    private final StepStats stats;
    private final WiringContext context;
    private final List<String> followers = new ArrayList<>();
    private @Nullable KStream<byte[], Object> output;

    StepNode(String name, PlannedStep planned, KStream<byte[], Object> input, StepStats stats, WiringContext context) {
        this.name = name;
        this.planned = planned;
        this.input = input;
        this.stats = stats;
        this.context = context;
    }

    /** Adds the step's only or last processor, and a sink for each of its declared outputs. */
    public void process(Function<StepTask, StepLogic> logic, StoreBuilder<?>... stores) {
        addOutputs(held(logic, stores));
    }

    /** The same, for logic that leaves the calls of its bean to a {@link Caller}. */
    public void processCalls(BiFunction<StepTask, Caller, StepLogic> logic) {
        addOutputs(
                spec().calls().holds()
                        ? holding((task, holder) -> logic.apply(task, holder.caller()), false)
                        : new Processing(task -> logic.apply(task, Caller.onThread(task)), Set.of()));
    }

    /** The same, for logic that has records wait. */
    public void processAwaiting(BiFunction<StepTask, Holder, Awaiting> logic) {
        addOutputs(holding(logic::apply, true));
    }

    private void addOutputs(Processing processing) {
        boolean writesResults = spec().to() != null && spec().resultType() != null;
        KStream<byte[], Object> processed = addProcessor(processing, writesResults ? sink(Output.RESULTS) : null);
        for (Output declared : planned.step().outputs()) {
            if (declared instanceof Output.Named named) {
                codecs().requireWritable(named.use());
            }
            Sink sink = sink(declared.name());
            addSink(processed, sink.node(), sink.topic());
        }
        output = processed;
    }

    /**
     * Adds a first processor, whose logic is given the sink of a repartition topic.
     *
     * @return the place of the processor that reads that topic, as raw records
     */
    public StepNode processAndRepartition(
            String suffix, BiFunction<StepTask, Sink, StepLogic> logic, StoreBuilder<?>... stores) {
        String next = name + "." + suffix;
        // Kafka puts a filter for null keys before the topic, so that is the child to forward to.
        Sink sink = new Sink(
                next + "-repartition-filter", context.streams().internalTopic(next + "-repartition"), context.limits());
        KStream<byte[], Object> repartitioned = addProcessor(held(task -> logic.apply(task, sink), stores), null)
                .repartition(Repartitioned.with(Serdes.ByteArray(), bytes()).withName(next));
        return new StepNode(next, planned, repartitioned, stats, context);
    }

    /** The sink of one of the step's declared outputs. */
    public Sink sink(String outputName) {
        Output declared = planned.step().outputs().stream()
                .filter(candidate -> candidate.name().equals(outputName))
                .findFirst()
                .orElseThrow();
        return new Sink(
                name + "." + outputName, declared.topic(context.streams().applicationId()), context.limits());
    }

    /** The step's store {@code <step>.<suffix>}. */
    public LoggedStore store(String suffix) {
        return LoggedStore.named(spec().id() + "." + suffix, context.streams(), context.limits());
    }

    public PlannedStep planned() {
        return planned;
    }

    public StepSpec spec() {
        return planned.spec();
    }

    public Codecs codecs() {
        return context.codecs();
    }

    public boolean isExactlyOnce() {
        return context.streams().isExactlyOnce();
    }

    public StepStats stats() {
        return stats;
    }

    /** The step's results, for the processor of that name. */
    KStream<byte[], Object> feed(String follower) {
        followers.add(follower);
        return requireNonNull(output, "process comes first");
    }

    boolean hasFollowers() {
        return !followers.isEmpty();
    }

    /** The value is a {@link StepRecord} between steps, and so typed as Object, but bytes from and to topics. */
    static Serde<Object> bytes() {
        return Types.checked(Serdes.ByteArray());
    }

    private boolean isFirst() {
        return name.equals(spec().id());
    }

    private Processing held(Function<StepTask, StepLogic> logic, StoreBuilder<?>... stores) {
        return isFirst() && spec().calls().holds()
                ? holding((task, holder) -> logic.apply(task), false, stores)
                : new Processing(logic, Set.of(stores));
    }

    /** Records that wait can be many. Any others are bounded by pausing the source, and so are kept in memory. */
    private Processing holding(
            BiFunction<StepTask, Holder, StepLogic> logic, boolean waits, StoreBuilder<?>... others) {
        LoggedStore store = store("waiting");
        Holding holding = new Holding(
                spec(), stats, HoldingStore.of(planned, store, codecs()), planned.sourceTopic(), context.executors());
        Set<StoreBuilder<?>> stores = new HashSet<>(List.of(others));
        stores.add(waits ? store.onDisk() : store.passedThrough());
        return new Processing(task -> holding.open(task, logic), stores);
    }

    private KStream<byte[], Object> addProcessor(Processing processing, @Nullable Sink results) {
        String deadLetters = isFirst() ? name + ".dead-letters" : null;
        ProcessorDefinition definition = new ProcessorDefinition(
                name, spec(), new StepCodecs(planned, codecs()), stats, deadLetters, results, followers);
        KStream<byte[], Object> processed = input.process(
                context.tasks().processor(definition, processing.logic(), processing.stores()), Named.as(name));
        if (deadLetters != null) {
            addSink(processed, deadLetters, context.deadLetters().topic());
        }
        return processed;
    }

    private static void addSink(KStream<byte[], Object> stream, String node, String topic) {
        stream.to(topic, Produced.with(Serdes.ByteArray(), bytes()).withName(node));
    }

    private record Processing(Function<StepTask, StepLogic> logic, Set<StoreBuilder<?>> stores) {}
}
