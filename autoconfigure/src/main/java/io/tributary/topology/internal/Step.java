package io.tributary.topology.internal;

import io.tributary.plan.internal.StepDeclaration;

/** A declared step that can add itself to the topology. */
public interface Step extends StepDeclaration {

    /** Adds the step's processor and stores, by calling {@link StepNode#process}. */
    void wire(StepNode node);
}
