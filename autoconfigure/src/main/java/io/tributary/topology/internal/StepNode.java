package io.tributary.topology.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Types;
import io.tributary.plan.internal.Output;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.Caller;
import io.tributary.runtime.internal.Followers;
import io.tributary.runtime.internal.Holder;
import io.tributary.runtime.internal.Holding;
import io.tributary.runtime.internal.HoldingStore;
import io.tributary.runtime.internal.ProcessorDefinition;
import io.tributary.runtime.internal.Relatives;
import io.tributary.runtime.internal.Repartition;
import io.tributary.runtime.internal.StepLogic;
import io.tributary.runtime.internal.StepStats;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.WaitingLogic;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.PartitionedValue;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.runtime.internal.records.StepCodecs;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.Codecs;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.state.StoreBuilder;

/** A step's place in the topology: one processor, whose children are addressed by name. */
public final class StepNode {
    private static final String WAITING = "waiting";

    private final String name;
    private final ProcessorDefinition.Role role;
    private final PlannedStep planned;
    private final Input input;
    private final SharedByProcessors shared;
    private final WiringContext context;

    private StepNode(
            String name,
            ProcessorDefinition.Role role,
            PlannedStep planned,
            Input input,
            SharedByProcessors shared,
            WiringContext context) {
        this.name = name;
        this.role = role;
        this.planned = planned;
        this.input = input;
        this.shared = shared;
        this.context = context;
    }

    /** The place of a step's main processor, behind a repartition topic if it needs one.
     *
     * @param feed gives the step's input to the processor of that name
     */
    static StepNode of(PlannedStep planned, Function<String, Input> feed, WiringContext context) {
        String id = planned.spec().id();
        SharedByProcessors shared = new SharedByProcessors(planned.name());
        if (!planned.isRepartitioned()) {
            return new StepNode(id, ProcessorDefinition.Role.MAIN, planned, feed.apply(id), shared, context);
        }
        StepNode before = new StepNode(
                id + ".sender", ProcessorDefinition.Role.BEFORE, planned, feed.apply(id + ".sender"), shared, context);
        Sink sink = before.repartitionSink(id + ".input");
        Repartition repartition = new Repartition(
                sink, context.codecs().state().stored(planned.spec().toString(), sink.topic(), planned.valueType()));
        KStream<byte[], Object> sent = before.addProcessor(new Processing(repartition::sender, Set.of()), false);
        return new StepNode(
                id,
                ProcessorDefinition.Role.MAIN,
                planned,
                new Input(repartition(sent, id + ".input"), sink.topic(), repartition::receive),
                shared,
                context);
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
                        : held(task -> logic.apply(task, Caller.onThread(task))));
    }

    /** The same, for logic that has records wait. */
    public void processAwaiting(BiFunction<StepTask, Holder, WaitingLogic> logic) {
        addOutputs(holding(logic::apply, true));
    }

    /**
     * Adds a first processor, whose logic is given the sink of a repartition topic.
     *
     * @return the place of the processor that reads that topic, as raw records
     */
    public StepNode processAndRepartition(
            String suffix, BiFunction<StepTask, Sink, StepLogic> logic, StoreBuilder<?>... stores) {
        String next = name + "." + suffix;
        Sink sink = repartitionSink(next);
        KStream<byte[], Object> sent = addProcessor(held(task -> logic.apply(task, sink), stores), false);
        return new StepNode(
                next,
                ProcessorDefinition.Role.AFTER,
                planned,
                new Input(repartition(sent, next), sink.topic(), StepRecord::of),
                shared,
                context);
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
        LoggedStore store = LoggedStore.named(spec().id() + "." + suffix, context.streams(), context.limits());
        shared.internalTopics.add(store.changelog());
        return store;
    }

    /** The step's changelogs and repartition topics. */
    public SortedSet<String> internalTopics() {
        return Collections.unmodifiableSortedSet(shared.internalTopics);
    }

    /** Gives a step that no longer holds records its store back, if that exists, so that what is left in it comes out. */
    public void keepWaitingStore(Set<String> existingTopics, Topology topology) {
        String changelog = context.streams().internalTopic(spec().id() + "." + WAITING + "-changelog");
        if (existingTopics.contains(changelog) && !shared.internalTopics.contains(changelog)) {
            LoggedStore store = store(WAITING);
            shared.formerHolding = newHolding(store);
            topology.addStateStore(store.onDisk(), name);
        }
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
        return shared.stats;
    }

    /** Kafka names hand-written stores by counting nodes, so any node that the first release did not have comes after that DSL. */
    void addLastNodes() {
        shared.lastNodes.forEach(Runnable::run);
    }

    Relatives relatives() {
        return shared.relatives;
    }

    public Followers followers() {
        return shared.followers;
    }

    /** The step's results, for the processor of that name. */
    Input feed(Followers.Follower follower) {
        shared.followers.add(follower);
        return requireNonNull(shared.results, "process comes first");
    }

    /** The value is a {@link StepRecord} between steps, and so typed as Object, but bytes from and to topics. */
    static Serde<Object> bytes() {
        return Types.checked(Serdes.ByteArray());
    }

    private void addOutputs(Processing processing) {
        KStream<byte[], Object> processed = addProcessor(processing, true);
        for (Output declared : planned.step().outputs()) {
            Sink sink = sink(declared.name());
            if (declared instanceof Output.Named named) {
                codecs().requireWritable(named.use());
                addSink(processed, sink.node(), sink.topic());
            } else {
                processed.to(sink.topic(), PartitionedValue.produced(sink.node()));
            }
        }
        shared.results = new Input(processed, input.topic(), StepRecord::of);
    }

    private Processing held(Function<StepTask, StepLogic> logic, StoreBuilder<?>... stores) {
        if (role != ProcessorDefinition.Role.MAIN) {
            return new Processing(logic, Set.of(stores));
        }
        BiFunction<StepTask, Holder, StepLogic> behindHolder = (task, holder) -> logic.apply(task);
        return spec().calls().holds()
                ? holding(behindHolder, false, stores)
                : new Processing(
                        task -> {
                            Holding former = shared.formerHolding;
                            return former == null ? logic.apply(task) : former.open(task, behindHolder);
                        },
                        Set.of(stores));
    }

    /** Records that wait can be many. Any others are bounded by pausing the source, and so are kept in memory. */
    private Processing holding(
            BiFunction<StepTask, Holder, StepLogic> logic, boolean waits, StoreBuilder<?>... others) {
        LoggedStore store = store(WAITING);
        Holding holding = newHolding(store);
        Set<StoreBuilder<?>> stores = new HashSet<>(List.of(others));
        stores.add(waits ? store.onDisk() : store.passedThrough());
        return new Processing(task -> holding.open(task, logic), stores);
    }

    private Holding newHolding(LoggedStore store) {
        return new Holding(
                spec(), stats(), HoldingStore.of(planned, store, codecs()), input.topic(), context.executors());
    }

    private KStream<byte[], Object> addProcessor(Processing processing, boolean isLast) {
        ProcessorDefinition definition = new ProcessorDefinition(
                name,
                role,
                spec(),
                new StepCodecs(planned, codecs()),
                stats(),
                input.arrival(),
                followers(),
                relatives(),
                isLast);
        KStream<byte[], Object> processed = input.stream()
                .process(
                        context.tasks()
                                .processor(definition, processing.logic(), processing.stores(), context.streams()),
                        Named.as(name));
        Runnable addDeadLetters = () -> addSink(
                processed, definition.deadLetters(), context.deadLetters().topic());
        if (role == ProcessorDefinition.Role.AFTER) {
            shared.lastNodes.add(addDeadLetters);
        } else {
            addDeadLetters.run();
        }
        return processed;
    }

    /** Kafka puts a filter for null keys before the topic, so that is the child to forward to. */
    private Sink repartitionSink(String stem) {
        String topic = context.limits().expectInternal(context.streams().internalTopic(stem + "-repartition"));
        shared.internalTopics.add(topic);
        return new Sink(stem + "-repartition-filter", topic, context.limits());
    }

    private static KStream<byte[], Object> repartition(KStream<byte[], Object> stream, String stem) {
        return stream.repartition(
                Repartitioned.with(Serdes.ByteArray(), bytes()).withName(stem));
    }

    private static void addSink(KStream<byte[], Object> stream, String node, String topic) {
        stream.to(topic, Produced.with(Serdes.ByteArray(), bytes()).withName(node));
    }

    private record Processing(Function<StepTask, StepLogic> logic, Set<StoreBuilder<?>> stores) {}
}
