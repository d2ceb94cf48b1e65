package io.tributary.topology.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Mistake;
import io.tributary.internal.Text;
import io.tributary.internal.TopicUse;
import io.tributary.internal.Types;
import io.tributary.topology.Steps;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyDescription;
import org.apache.kafka.streams.kstream.KStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.util.function.SingletonSupplier;

/** Turns the plan into processors on the shared builder. */
public final class StepAssembly implements StreamsFeature, Steps {

    private final Supplier<Plan> plan;
    private final Supplier<StreamsBuilder> builder;
    private final StepServices services;
    private final Map<String, StepNode> nodes = new LinkedHashMap<>();
    private @Nullable Sources sources;
    private volatile boolean assembled;

    public StepAssembly(StepDiscovery discovery, Supplier<StreamsBuilder> builder, StepServices services) {
        this.plan = SingletonSupplier.of(() -> new Plan(discovery.steps()));
        this.builder = builder;
        this.services = services;
    }

    /** The steps that will run, without creating any bean. */
    public List<Step> planned() {
        return plan.get().steps().stream().map(PlannedStep::step).toList();
    }

    /** The steps in the topology; none until it has been assembled. */
    public List<StepNode> nodes() {
        return assembled ? List.copyOf(nodes.values()) : List.of();
    }

    @Override
    public void configure(StreamsDefaults defaults) {
        ProcessingGuarantee.choose(planned(), defaults);
    }

    @Override
    public void assemble(StreamsBuilder unused) {
        wireSteps();
        for (StepNode node : nodes.values()) {
            StepSpec spec = node.spec();
            if (spec.resultType() != null
                    && spec.to() == null
                    && node.followers().isEmpty()) {
                throw spec.mistake(
                        "has no 'to', and nothing consumes it, so its output goes nowhere.",
                        "Set 'to', add a step with after = \"" + spec.name() + "\", or read it with Steps.output.");
            }
        }
        assembled = true;
    }

    @Override
    public void verify(TopologyDescription topology) {
        wireSteps().rejectOtherReaders(topology);
    }

    @Override
    public List<TopicUse> topics() {
        List<TopicUse> uses = new ArrayList<>();
        nodes.values().forEach(node -> uses.addAll(node.planned().step().topics()));
        if (!nodes.isEmpty()) {
            uses.add(services.runtime().deadLetterUse());
        }
        return uses;
    }

    @Override
    public <K, V> KStream<K, V> output(
            String beanName, ParameterizedTypeReference<K> keyType, ParameterizedTypeReference<V> valueType) {
        return tap(
                "output of " + beanName, name -> Tap.of(name, null, beanName, Types.of(keyType), Types.of(valueType)));
    }

    @Override
    public <K, V> KStream<K, V> source(
            String topic, ParameterizedTypeReference<K> keyType, ParameterizedTypeReference<V> valueType) {
        return tap("source " + topic, name -> Tap.of(name, topic, null, Types.of(keyType), Types.of(valueType)));
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    private <K, V> KStream<K, V> tap(String stem, Function<String, Tap> named) {
        if (assembled) {
            throw new Mistake(
                    "Hand-written DSL asked for the " + stem + " after the topology was built.",
                    "Use Steps in a @Bean method or a constructor.");
        }
        Sources wired = wireSteps();
        String name = stem;
        for (int count = 2; nodes.containsKey(Text.dashed(name)); count++) {
            name = stem + " " + count;
        }
        return Tap.unwrap(wire(plan.get().locate(named.apply(name)), wired));
    }

    /** Sources come first and sorted, since their order numbers the tasks. */
    private Sources wireSteps() {
        if (sources == null) {
            Sources created = new Sources(builder.get(), services.runtime());
            sources = created;
            plan.get().steps().stream().map(PlannedStep::sourceTopic).sorted().forEach(created::register);
            plan.get().steps().forEach(step -> wire(step, created));
        }
        return sources;
    }

    private StepNode wire(PlannedStep step, Sources wired) {
        String id = step.spec().id();
        PlannedStep previous = step.previous();
        KStream<byte[], Object> input = previous == null
                ? wired.feed(step.sourceTopic(), id)
                : requireNonNull(nodes.get(previous.spec().id())).feed(id);
        StepNode node = new StepNode(id, step, input, services, new StepStats());
        nodes.put(id, node);
        step.step().wire(node);
        return node;
    }
}
