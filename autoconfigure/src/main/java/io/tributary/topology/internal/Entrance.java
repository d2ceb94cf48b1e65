package io.tributary.topology.internal;

import io.tributary.plan.internal.State;
import io.tributary.runtime.internal.Repartition;
import io.tributary.runtime.internal.StoredRecords;
import io.tributary.runtime.internal.records.Sink;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/** The way of a step's records to its main processor, where that leads through a repartition topic. */
final class Entrance {

    private Entrance() {}

    /** Adds the sender now. The topic is added when its records are asked for. */
    static Supplier<Input> throughTopic(StepNode sender, Step step, boolean onlyKeyless) {
        Sink sink = sender.state().repartitionSink(State.INPUT);
        String stem = sender.state().nameOf(State.INPUT);
        Repartition repartition = new Repartition(
                sink,
                StoredRecords.of(sender.planned(), sink.topic(), sender.codecs()),
                step.gathering(),
                step.regroups());
        if (!onlyKeyless) {
            Input sent = sender.addProcessor(repartition::sender, false);
            return SingletonSupplier.of(
                    () -> sent.through(sink.topic(), StepNode.repartition(sent.stream(), stem), repartition::receive));
        }
        String merge = stem + ".merge";
        Input sent = sender.addProcessor(task -> repartition.senderOfKeyless(task, merge), false);
        return SingletonSupplier.of(() -> sent.and(
                sent.through(sink.topic(), StepNode.repartition(sent.stream(), stem), repartition::receive), merge));
    }
}
