package io.tributary.plan.internal;

import io.tributary.internal.settings.TopicSettings;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a step's input is, and what follows from that for the step.
 *
 * @param kind null if nothing declares it, or the step has onDelete = DROP
 * @param takesDeletes whether it must take them, whatever else reads its results
 * @param remembers whether it stores what each row has produced, to delete what the row no longer does
 * @param hasClaims whether several of the rows that it takes can have one key
 * @param eventTopics those of its topics that take no deletes
 */
public record Flow(
        TopicSettings.@Nullable Kind kind,
        boolean takesDeletes,
        boolean remembers,
        boolean hasClaims,
        Set<String> eventTopics) {

    static final Flow UNDECLARED = new Flow(null, false, false, false, Set.of());

    public boolean isRows() {
        return kind == TopicSettings.Kind.ROWS;
    }

    /** Whether several of its results can claim one key. */
    public boolean givesClaims() {
        return remembers || hasClaims;
    }
}
