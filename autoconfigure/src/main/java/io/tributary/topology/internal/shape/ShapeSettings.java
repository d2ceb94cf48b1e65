package io.tributary.topology.internal.shape;

import io.tributary.plan.internal.StepSettings;
import io.tributary.topology.OnDelete;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The settings that joins and functions have for their results. */
public interface ShapeSettings extends StepSettings {
    /** The sets of these settings of which a step has only one. */
    List<Set<String>> ALTERNATIVES = List.of(Set.of("from", "after"), Set.of("new-key", "new-key-mapper"));

    boolean flatten();

    @Nullable
    String newKey();

    @Nullable
    String newKeyMapper();

    @Nullable
    String routeBy();

    List<String> routes();

    OnDelete onDelete();
}
