package io.tributary.topology.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Types;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.plan.internal.Flow;
import io.tributary.plan.internal.Flows;
import io.tributary.plan.internal.Output;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.StepSpec;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.runtime.internal.Followers;
import io.tributary.runtime.internal.ProcessorDefinition;
import io.tributary.runtime.internal.StepLogic;
import io.tributary.runtime.internal.StepStats;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.PartitionedValue;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.runtime.internal.records.StepCodecs;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.Codecs;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.state.StoreBuilder;
import org.springframework.util.function.SingletonSupplier;

/** A step's place in the topology: one processor, whose children are addressed by name. */
public final class StepNode {

    private final String name;
    private final Role role;
    private final PlannedStep planned;
    private final Supplier<Input> input;
    private final SharedByProcessors shared;
    private final WiringContext context;

    private StepNode(
            String name,
            Role role,
            PlannedStep planned,
            Supplier<Input> input,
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
    static StepNode of(
            Step step, PlannedStep planned, Flows flows, Function<String, Input> feed, WiringContext context) {
        String id = planned.spec().id();
        SharedByProcessors shared = new SharedByProcessors(flows, planned, context);
        boolean isLate = !planned.isRepartitioned() && planned.scattered() && keepsClaims(planned, shared.flow);
        boolean onlyKeyless = !planned.isRepartitioned() && step.gathering() != null;
        if (!planned.isRepartitioned() && !isLate && !onlyKeyless) {
            return new StepNode(id, Role.MAIN, planned, SingletonSupplier.of(feed.apply(id)), shared, context);
        }
        StepNode before = new StepNode(
                id + ".sender",
                Role.BEFORE,
                planned,
                SingletonSupplier.of(feed.apply(id + ".sender")),
                shared,
                context);
        return new StepNode(
                id,
                isLate ? Role.LATE_MAIN : Role.MAIN,
                planned,
                Entrance.throughTopic(before, step, onlyKeyless),
                shared,
                context);
    }

    /** Adds the step's only or last processor, and a sink for each of its declared outputs. */
    public void process(Function<StepTask, StepLogic> logic, LoggedStore... stores) {
        Runnable add = () -> addOutputs(addProcessor(logic, true, stores));
        if (role == Role.LATE_MAIN) {
            shared.lastNodes.add(add);
        } else {
            add.run();
        }
    }

    /** Gives the step's last processor the sink of a repartition topic. The reader is given the place of one more, beyond it. */
    public Sink repartitionResults(State topic, Consumer<StepNode> reader) {
        Sink sink = state().repartitionSink(topic);
        shared.lastNodes.add(() -> reader.accept(beyond(requireNonNull(shared.results), topic, sink)));
        return sink;
    }

    /**
     * Adds a first processor, whose logic is given the sink of a repartition topic.
     *
     * @return the place of the processor that reads that topic, as raw records
     */
    public StepNode processAndRepartition(
            State topic, BiFunction<StepTask, Sink, StepLogic> logic, LoggedStore... stores) {
        Sink sink = state().repartitionSink(topic);
        return beyond(addProcessor(task -> logic.apply(task, sink), false, stores), topic, sink);
    }

    /** The sink of one of the step's declared outputs. */
    public Sink sink(String outputName) {
        Output declared = planned.step().outputs().stream()
                .filter(candidate -> candidate.name().equals(outputName))
                .findFirst()
                .orElseThrow();
        String topic = declared.topic(context.streams().applicationId());
        return new Sink(
                name + "." + outputName,
                topic,
                context.stores().limits(),
                takesCommands(declared) || flows().isCommandTopic(topic));
    }

    public StepState state() {
        return shared.state;
    }

    /** For what depends on the types that other steps and tables ask for. It is decided before Streams starts. */
    public <T> Supplier<T> onceAllTypesAreKnown(Supplier<T> decision) {
        SingletonSupplier<T> once = SingletonSupplier.of(decision);
        shared.needingAllTypes.add(once::obtain);
        return once::obtain;
    }

    public Flows flows() {
        return shared.flows;
    }

    public Flow flow() {
        return shared.flow;
    }

    /** Whether it is a sink that must be given one row for each key, of several that claim it. */
    public boolean keepsClaims() {
        return keepsClaims(planned, flow());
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

    public ConfiguredStreams pipeline() {
        return context.streams();
    }

    /** The topics that this processor's records can come through, each before those that it leads to. */
    public List<String> path() {
        return input.get().path();
    }

    public boolean isExactlyOnce() {
        return context.streams().isExactlyOnce();
    }

    public StepStats stats() {
        return shared.stats;
    }

    /** Kafka names hand-written stores by counting nodes, so any node that the first release did not have comes after that DSL. */
    void addLastNodes() {
        while (!shared.lastNodes.isEmpty()) {
            shared.lastNodes.remove().run();
        }
    }

    void allTypesAreKnown() {
        shared.needingAllTypes.forEach(Runnable::run);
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

    private static boolean takesCommands(Output output) {
        return output instanceof Output.Named named && named.use().role() == TopicUse.Role.COMMANDS;
    }

    private static boolean keepsClaims(PlannedStep planned, Flow flow) {
        return flow.hasClaims() && flow.takesDeletes() && planned.spec().resultType() == null;
    }

    private StepNode beyond(Input sent, State topic, Sink sink) {
        Input received = sent.through(sink.topic(), repartition(sent.stream(), state().nameOf(topic)), StepRecord::of);
        return new StepNode(state().nameOf(topic), Role.AFTER, planned, () -> received, shared, context);
    }

    private void addOutputs(Input results) {
        KStream<byte[], Object> processed = results.stream();
        for (Output declared : planned.step().outputs()) {
            Sink sink = sink(declared.name());
            if (takesCommands(declared)) {
                shared.lastNodes.add(() -> addSink(processed, sink.node(), sink.topic()));
            } else if (declared instanceof Output.Named named) {
                codecs().requireWritable(named.use());
                addSink(processed, sink.node(), sink.topic());
            } else {
                processed.to(sink.topic(), PartitionedValue.produced(sink.node()));
            }
        }
        shared.results = results;
    }

    Input addProcessor(Function<StepTask, StepLogic> logic, boolean isLast, LoggedStore... stores) {
        boolean isMain = role == Role.MAIN || role == Role.LATE_MAIN;
        Input from = input.get();
        Set<StoreBuilder<?>> builders = Stream.concat(
                        Stream.of(stores), isMain ? state().ofMainProcessor() : Stream.empty())
                .map(LoggedStore::builder)
                .collect(Collectors.toSet());
        ProcessorDefinition definition = new ProcessorDefinition(
                name,
                isMain,
                planned,
                flow(),
                new StepCodecs(planned, codecs()),
                stats(),
                from.topics(),
                from.arrival(),
                () -> isMain && flows().beginsKeptRows(planned) ? codecs().rowIdentity(planned.sourceTopic()) : null,
                () -> isMain ? state().holding() : null,
                followers(),
                isLast);
        KStream<byte[], Object> processed = from.stream()
                .process(context.runtime().processor(definition, logic, builders, context.streams()), Named.as(name));
        Runnable addDeadLetters = () -> addSink(
                processed,
                definition.deadLetters(),
                context.runtime().deadLetters().topic());
        if (role == Role.AFTER) {
            shared.lastNodes.add(addDeadLetters);
        } else {
            addDeadLetters.run();
        }
        return from.then(processed);
    }

    static KStream<byte[], Object> repartition(KStream<byte[], Object> stream, String stem) {
        return stream.repartition(
                Repartitioned.with(Serdes.ByteArray(), bytes()).withName(stem));
    }

    private static void addSink(KStream<byte[], Object> stream, String node, String topic) {
        stream.to(topic, Produced.with(Serdes.ByteArray(), bytes()).withName(node));
    }

    /** A step has one main processor, and may have another beyond a repartition topic on either side. */
    private enum Role {
        BEFORE,
        MAIN,
        /** A main processor whose place among the first nodes has been taken by its sender. */
        LATE_MAIN,
        AFTER
    }
}
