package io.tributary.topology.internal;

import io.tributary.internal.cluster.TopicLimits;
import io.tributary.kafka.internal.StreamsInternals;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.State;
import io.tributary.runtime.internal.Holding;
import io.tributary.runtime.internal.StepStats;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.serde.internal.KeyForm;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.streams.Topology;
import org.jspecify.annotations.Nullable;

/** The stores and repartition topics of one step, whichever of its processors they belong to. */
public final class StepState {

    private final PlannedStep planned;
    private final StepStats stats;
    private final WiringContext context;
    private final SortedMap<String, State> states = new TreeMap<>();
    private final List<LoggedStore> mainStores = new ArrayList<>();

    private KeyForm keyForm = KeyForm.UNKNOWN;

    /** Null while the step has no store to hold records in. One that it has only from an earlier plan is set before Streams starts. */
    private volatile @Nullable Holding holding;

    StepState(PlannedStep planned, StepStats stats, WiringContext context) {
        this.planned = planned;
        this.stats = stats;
        this.context = context;
    }

    public LoggedStore store(State state) {
        LoggedStore store = context.stores().create(nameOf(state), state.medium(), context.streams());
        states.put(store.changelog(), state);
        return store;
    }

    /** A store that the main processor gets, whoever adds that. */
    public LoggedStore mainStore(State state) {
        LoggedStore store = store(state);
        mainStores.add(store);
        return store;
    }

    /** By changelog or repartition topic. */
    public SortedMap<String, State> byTopic() {
        return Collections.unmodifiableSortedMap(states);
    }

    /** The name of one of the stores, or the stem of a repartition topic. */
    public String nameOf(State state) {
        return planned.spec().id() + "." + state.suffix();
    }

    /** Notes that it is stored under keys in this form. */
    public void storeUnder(KeyForm keys) {
        keyForm = keys;
    }

    public KeyForm keyForm() {
        return keyForm;
    }

    public boolean holdsRecords() {
        return holding != null;
    }

    /** Gives a step that no longer holds records its store back, if that exists, so that what is left in it comes out. */
    public void keepHeldRecords(Set<String> existingTopics, Topology topology) {
        if (!holdsRecords() && existingTopics.contains(internalTopic(State.HELD))) {
            topology.addStateStore(
                    holdIn(State.HELD_LONG).builder(), planned.spec().id());
        }
    }

    @Nullable
    Holding holding() {
        return holding;
    }

    /** Asked once, as it makes the store for held records. */
    Stream<LoggedStore> ofMainProcessor() {
        return Stream.concat(
                mainStores.stream(), Stream.ofNullable(planned.step().heldIn()).map(this::holdIn));
    }

    Sink repartitionSink(State state) {
        TopicLimits limits = context.stores().limits();
        String topic = limits.expectInternal(internalTopic(state));
        states.put(topic, state);
        return new Sink(StreamsInternals.repartitionEntry(nameOf(state)), topic, limits);
    }

    private LoggedStore holdIn(State state) {
        LoggedStore store = store(state);
        holding = new Holding(
                planned, stats, store, context.codecs(), context.runtime().threads());
        return store;
    }

    private String internalTopic(State state) {
        return context.streams().internalTopic(planned.spec().id() + state.topicSuffix());
    }
}
