package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.plan.internal.Flow;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.runtime.internal.records.StepCodecs;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.RowIdentity;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What all tasks of one processor have in common.
 *
 * @param name the processor's name in the topology
 * @param inputs the topics that its tasks read
 * @param arrival makes a step's record of one that is read from such a topic
 * @param identity gives null unless its keys must be brought to one spelling
 * @param holding gives null if the processor has nowhere to hold records
 * @param forwardsResults false if the followers hang on another of the step's processors
 */
public record ProcessorDefinition(
        String name,
        boolean isMain,
        PlannedStep step,
        Flow flow,
        StepCodecs codecs,
        StepStats stats,
        List<String> inputs,
        Function<SourceRecord, StepRecord> arrival,
        Supplier<@Nullable RowIdentity> identity,
        Supplier<@Nullable Holding> holding,
        Followers followers,
        boolean forwardsResults) {

    /** The sink node of the processor's dead letters. */
    public String deadLetters() {
        return name + ".dead-letters";
    }
}
