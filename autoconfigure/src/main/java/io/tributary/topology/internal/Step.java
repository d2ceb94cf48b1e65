package io.tributary.topology.internal;

import io.tributary.plan.internal.StepDeclaration;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A declared step that can add itself to the topology. */
public interface Step extends StepDeclaration {

    /** Adds the step's processor and stores, by calling {@link StepNode#process}. */
    void wire(StepNode node);

    /**
     * For a step that must compare the records which have no key: what brings those that belong together to one task. It does so for
     * all records of a step that {@link #regroups}. Null for any other step.
     */
    default @Nullable BiFunction<StepTask, StepRecord, byte[]> gathering() {
        return null;
    }
}
