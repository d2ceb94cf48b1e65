package io.tributary.topology.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.plan.internal.DeleteFlow;
import io.tributary.plan.internal.DeleteRule;
import io.tributary.plan.internal.Plan;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.StepSpec;
import io.tributary.plan.internal.config.PipelineConfigs;
import io.tributary.runtime.internal.Followers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyDescription;
import org.apache.kafka.streams.kstream.KStream;
import org.jspecify.annotations.Nullable;

/** Turns the plan into processors on the shared builder, and on one more for each named pipeline. */
public final class StepWiring {

    private final Plan<Step> plan;
    private final WiringContext context;
    private final Sources sources;
    private final Map<String, Sources> pipelines = new TreeMap<>();
    private final Map<String, StepNode> nodes = new LinkedHashMap<>();
    private boolean begun;
    private volatile boolean complete;

    public StepWiring(Plan<Step> plan, StreamsBuilder builder, PipelineConfigs configs, WiringContext context) {
        this.plan = plan;
        this.context = context;
        this.sources = new Sources(builder, context.streams(), context.replays());
        configs.all()
                .forEach(config -> pipelines.put(
                        config.pipeline(),
                        config.pipeline().isEmpty()
                                ? sources
                                : new Sources(new StreamsBuilder(), config, context.replays())));
    }

    public StreamsBuilder builderOf(String pipeline) {
        return sourcesOf(pipeline).builder();
    }

    /** Wires the plan, unless hand-written DSL has already had that done, and takes no more steps after it. */
    public void complete() {
        wirePlan();
        plan.steps().forEach(this::wired);
        // Not while wiring, which the constructor of the very class that declares these beans may ask for.
        List.copyOf(nodes.values()).forEach(node -> context.runtime().createBeans(node.spec()));
        for (StepNode node : nodes.values()) {
            StepSpec spec = node.spec();
            if (spec.resultType() != null
                    && !node.followers().exist()
                    && !node.planned().step().writesResults()) {
                String attribute = node.planned().step().outputAttribute();
                throw spec.invalid(
                        "has no '" + attribute + "', and nothing consumes it, so its output goes nowhere.",
                        "Set '" + attribute + "', add a step with after = \"" + spec.name()
                                + "\", or read it with Steps.output.");
            }
        }
        nodes.values().forEach(StepNode::addLastNodes);
        complete = true;
    }

    /** A topic's records for one more processor, or null if no step reads that topic. */
    public @Nullable KStream<byte[], Object> sharedSource(String topic, String reader) {
        return sources.has(topic) ? sources.plain(topic, reader) : null;
    }

    /** Tells each step whether it takes deletes, now that the topics of all tables are known. */
    public void connectDeletes(Set<String> tables) {
        nodes.values().forEach(node -> node.planned().step().checkAgainstTables(tables));
        DeleteFlow flow =
                new DeleteFlow(nodes.values().stream().map(StepNode::planned).toList(), tables, plan.flows());
        nodes.values().forEach(StepNode::allTypesAreKnown);
        nodes.values()
                .forEach(node ->
                        node.followers().setRows(flow.leadsToRows(node.planned()), flow.takesDeletes(node.planned())));
    }

    /** Fails if hand-written DSL reads a topic that a step reads too. */
    public void verify(TopologyDescription topology) {
        sources.rejectOtherReaders(topology);
    }

    /** The steps in the topology; none until it is complete. */
    public List<StepNode> nodes() {
        return complete ? List.copyOf(nodes.values()) : List.of();
    }

    public boolean feedsDsl() {
        return nodes.values().stream().anyMatch(node -> node.planned().step() instanceof DslStep);
    }

    public StepNode nodeOf(PlannedStep step) {
        return requireNonNull(nodes.get(step.spec().id()));
    }

    public List<TopicUse> topics() {
        List<TopicUse> uses = new ArrayList<>();
        nodes.values().forEach(node -> uses.addAll(node.planned().step().topics()));
        if (!nodes.isEmpty()) {
            uses.add(context.runtime().deadLetters().topicUse());
        }
        return uses;
    }

    /** Adds a step that is not part of the plan, under the wanted name or, if that is taken, a numbered one. */
    StepNode add(String wantedName, Function<String, Step> named) {
        if (complete) {
            throw new StartupException(
                    "Hand-written DSL asked for the " + wantedName + " after the topology was built.",
                    "Use Steps in a @Bean method or a constructor.");
        }
        wirePlan();
        String name = wantedName;
        for (int count = 2; nodes.containsKey(Text.dashed(name)); count++) {
            name = wantedName + " " + count;
        }
        Step step = named.apply(name);
        PlannedStep planned = plan.locate(step);
        if (!planned.pipeline().equals(PlannedStep.DEFAULT_PIPELINE)) {
            throw new StartupException(
                    "Hand-written DSL asked for the " + wantedName + ", which runs in the pipeline '"
                            + planned.pipeline() + "'.",
                    "Have that step write a topic, and read it with Steps.source.");
        }
        return wire(step, planned);
    }

    /** Sources come first and sorted, since Kafka numbers the tasks in their order. */
    private void wirePlan() {
        if (!begun) {
            begun = true;
            plan.steps().stream()
                    .flatMap(step -> step.spec().sources().stream().map(topic -> Map.entry(topic, step.pipeline())))
                    .sorted(Map.Entry.comparingByKey())
                    .forEach(source -> sourcesOf(source.getValue()).register(source.getKey()));
            plan.steps().stream().filter(step -> !step.sourceTopics().isEmpty()).forEach(this::wired);
        }
    }

    /** A chain that hand-written DSL feeds is wired only when it is needed, as that DSL may itself be waiting for an earlier step. */
    private StepNode wired(PlannedStep step) {
        StepNode node = nodes.get(step.spec().id());
        return node != null ? node : wire(plan.declarationOf(step), step);
    }

    private StepNode wire(Step step, PlannedStep planned) {
        String id = planned.spec().id();
        PlannedStep previous = planned.previous();
        Sources own = sourcesOf(planned.pipeline());
        StepNode node = StepNode.of(
                step,
                planned,
                plan.flows(),
                processor -> previous == null
                        ? step instanceof StreamStep dsl
                                ? dsl.input(planned.sourceTopic())
                                : own.feed(planned.sourceTopics(), processor)
                        : wired(previous)
                                .feed(new Followers.Follower(
                                        processor,
                                        planned,
                                        planned.takesOptional(),
                                        !(step instanceof DslStep)
                                                || previous.step().deletes() == DeleteRule.ALWAYS)),
                context.in(own.config()));
        nodes.put(id, node);
        context.runtime().replays().add(planned, node.keepsClaims());
        step.wire(node);
        return node;
    }

    private Sources sourcesOf(String pipeline) {
        return requireNonNull(pipelines.get(pipeline));
    }
}
