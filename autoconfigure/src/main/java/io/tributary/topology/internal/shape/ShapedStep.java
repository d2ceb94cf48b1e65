package io.tributary.topology.internal.shape;

import io.tributary.internal.cluster.TopicUse;
import io.tributary.plan.internal.DeleteRule;
import io.tributary.plan.internal.NewKeys;
import io.tributary.plan.internal.Output;
import io.tributary.topology.internal.Step;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A step whose attributes shape its results. */
public interface ShapedStep extends Step {
    ResultShape results();

    @Override
    default List<Output> outputs() {
        List<Output> outputs = new ArrayList<>(Step.super.outputs());
        Routes routes = results().routes();
        if (routes != null) {
            routes.topics().values().stream()
                    .distinct()
                    .filter(topic -> !topic.equals(spec().to()))
                    .forEach(topic -> outputs.add(spec().output("route-" + topic, topic, TopicUse.Role.OUTPUT)));
        }
        if (spec().follows()) {
            outputs.add(Output.CLOSED_LETTERS);
        }
        return outputs;
    }

    @Override
    default @Nullable NewKeys newKeys() {
        return results().newKeys();
    }

    @Override
    default boolean splits() {
        return results().unwrapping().flatten();
    }

    @Override
    default DeleteRule deletes() {
        return results().deletes();
    }
}
