package io.tributary.aggregate.internal;

import io.tributary.plan.internal.NewKeys;
import io.tributary.plan.internal.StepSpec;
import io.tributary.topology.internal.Step;

/** What all aggregates tell the plan. */
interface AggregatingStep extends Step {

    Aggregator aggregator();

    @Override
    default StepSpec spec() {
        return aggregator().spec();
    }

    @Override
    default NewKeys newKeys() {
        return aggregator().groups();
    }

    /** Its totals side holds a group only after the last retry. */
    @Override
    default boolean sleepsBeforeRetries() {
        return true;
    }

    @Override
    default boolean canRunAgain() {
        return false;
    }

    @Override
    default String atLeastOnceRisk() {
        return "can count a row twice, or not at all";
    }
}
