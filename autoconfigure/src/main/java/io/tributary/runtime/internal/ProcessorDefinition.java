package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.records.StepCodecs;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.function.Function;

/**
 * What all tasks of one processor have in common.
 *
 * @param name the processor's name in the topology
 * @param arrival makes a step's record of one that is read from a topic
 * @param forwardsResults false if the followers hang on another of the step's processors
 */
public record ProcessorDefinition(
        String name,
        Role role,
        StepSpec spec,
        StepCodecs codecs,
        StepStats stats,
        Function<SourceRecord, StepRecord> arrival,
        Followers followers,
        Relatives relatives,
        boolean forwardsResults) {

    /** The sink node of the processor's dead letters. */
    public String deadLetters() {
        return name + ".dead-letters";
    }

    /** A step has one main processor, and may have another beyond a repartition topic on either side. */
    public enum Role {
        BEFORE,
        MAIN,

        AFTER
    }
}
