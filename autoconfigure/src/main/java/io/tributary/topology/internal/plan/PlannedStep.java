package io.tributary.topology.internal.plan;

import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/**
 * A step in its chain.
 *
 * @param sourceTopic where the chain starts
 * @param keyType the type that the chain's keys have by this step, or null if none has looked at them
 * @param valueType the type that values arrive as
 */
public record PlannedStep(
        StepDeclaration step,
        @Nullable PlannedStep previous,
        String sourceTopic,
        @Nullable ResolvableType keyType,
        ResolvableType valueType) {

    public StepSpec spec() {
        return step.spec();
    }

    static PlannedStep first(StepDeclaration step, String topic) {
        return new PlannedStep(
                step, null, topic, step.spec().keyType(), step.spec().valueType());
    }

    /** Places a step after this one, if it can take this one's results. */
    PlannedStep followedBy(StepDeclaration step) {
        StepSpec next = step.spec();
        ResolvableType result = spec().resultType();
        if (result == null) {
            throw next.invalid(
                    "comes after " + spec() + ", which has no results to pass on.",
                    "Read the topic that it writes, with 'from'.");
        }
        if (!next.valueType().isAssignableFrom(result)) {
            throw next.invalid(
                    "takes values of type " + next.valueType() + ", but " + spec() + " before it returns " + result
                            + ".",
                    "Change one of the two types, or put a @StreamFunction between them.");
        }
        if (keyType != null && next.keyType() != null && !next.keyType().isAssignableFrom(keyType)) {
            throw next.invalid(
                    "takes keys of type " + next.keyType() + ", but after " + spec() + " they are of type " + keyType
                            + ".",
                    "Use one key type along the chain; steps never change the key.");
        }
        return new PlannedStep(step, this, sourceTopic, keyType != null ? keyType : next.keyType(), result);
    }
}
