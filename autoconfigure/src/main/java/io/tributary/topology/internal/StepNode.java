package io.tributary.topology.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.hook.internal.Hooks;
import io.tributary.internal.Types;
import io.tributary.serde.internal.Codecs;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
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
    private final StepServices services;
    private final StepStats stats;
    private final StepCodecs stepCodecs;
    private final StepTracing tracing;
    private final List<String> followers = new ArrayList<>();
    private @Nullable KStream<byte[], Object> output;
    private @Nullable Outlet results;

    StepNode(String name, PlannedStep planned, KStream<byte[], Object> input, StepServices services, StepStats stats) {
        this.name = name;
        this.planned = planned;
        this.input = input;
        this.services = services;
        this.stats = stats;
        this.tracing =
                new StepTracing(planned.spec().name(), services.observations().get());
        this.stepCodecs = new StepCodecs(planned, services.codecs());
    }

    /** Adds the processor, with its dead letters and, for a step with results and a {@code to}, its output. */
    public void process(Function<StepTask, StepLogic> logic, StoreBuilder<?>... stores) {
        output = input.process(new StepProcessor.Factory(this, logic, Set.of(stores)), Named.as(name));
        if (isEntry()) {
            sink("dead-letters", services.runtime().deadLetters().topic());
        }
        String to = spec().to();
        if (to != null && spec().resultType() != null) {
            results = sink("output", to);
        }
    }

    /** Adds a way to a topic, after {@link #process}. */
    public Outlet sink(String suffix, String topic) {
        Outlet outlet = outlet(suffix, topic);
        output().to(topic, Produced.with(Serdes.ByteArray(), bytes()).withName(outlet.node()));
        return outlet;
    }

    /** Names the way that {@link #sink} adds, for logic that is defined first. */
    public Outlet outlet(String suffix, String topic) {
        return new Outlet(name + "." + suffix, topic, services.runtime()::limit);
    }

    /** The way into {@link #repartition}. Kafka puts a filter for null keys first. */
    public Outlet repartitionOutlet(String suffix) {
        String stem = name + "." + suffix + "-repartition";
        return new Outlet(stem + "-filter", internalTopic(stem), services.runtime()::limit);
    }

    /** A second processor of the same step, behind an internal topic. It is given raw records, and counts none. */
    public StepNode repartition(String suffix) {
        String next = name + "." + suffix;
        return new StepNode(
                next,
                planned,
                output().repartition(
                                Repartitioned.with(Serdes.ByteArray(), bytes()).withName(next)),
                services,
                stats);
    }

    /** The name of one of the step's stores. */
    public String store(String suffix) {
        return spec().id() + "." + suffix;
    }

    /** The store's changelog, against which to check what is put into it. */
    public Outlet changelog(String store) {
        return outlet(store, internalTopic(store + "-changelog"));
    }

    /** Notes a bean that the step's tasks will ask for. */
    public void uses(String bean) {
        services.hooks().expect(bean);
    }

    public PlannedStep planned() {
        return planned;
    }

    public StepSpec spec() {
        return planned.spec();
    }

    public Codecs codecs() {
        return services.codecs();
    }

    public StreamsRuntime runtime() {
        return services.runtime();
    }

    public StepStats stats() {
        return stats;
    }

    /** The step's results, for the processor of that name. */
    KStream<byte[], Object> feed(String follower) {
        followers.add(follower);
        return output();
    }

    String name() {
        return name;
    }

    boolean isEntry() {
        return name.equals(spec().id());
    }

    List<String> followers() {
        return followers;
    }

    @Nullable
    Outlet results() {
        return results;
    }

    StepCodecs stepCodecs() {
        return stepCodecs;
    }

    StepTracing tracing() {
        return tracing;
    }

    Hooks hooks() {
        return services.hooks();
    }

    /** Streams carry parcels between steps, but only bytes from and to topics. */
    static Serde<Object> bytes() {
        return Types.checked(Serdes.ByteArray());
    }

    private String internalTopic(String stem) {
        return runtime().applicationId() + "-" + stem;
    }

    private KStream<byte[], Object> output() {
        return requireNonNull(output, "process comes first");
    }
}
