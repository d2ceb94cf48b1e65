package io.tributary.plan.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tributary.internal.Text;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/**
 * A step in its chain.
 *
 * @param sourceTopic the first topic that the chain starts at, or a name that stands for the DSL that feeds it
 * @param keyType the type that the chain's keys have by this step, or null if none has looked at them
 * @param keyTopic the topic whose serde has written those keys
 * @param valueType the type that values arrive as
 * @param scattered whether records with one key can come in several tasks
 */
public record PlannedStep(
        StepDeclaration step,
        @Nullable PlannedStep previous,
        String sourceTopic,
        @Nullable ResolvableType keyType,
        String keyTopic,
        ResolvableType valueType,
        boolean scattered) {

    /** The pipeline of steps that name none. */
    public static final String DEFAULT_PIPELINE = "";

    public StepSpec spec() {
        return step.spec();
    }

    public String name() {
        return spec().name();
    }

    public String pipeline() {
        return previous != null
                ? previous.pipeline()
                : requireNonNullElse(Text.orNull(spec().settings().pipeline()), DEFAULT_PIPELINE);
    }

    /** The topics that the chain starts at; none if hand-written DSL feeds it. */
    public List<String> sourceTopics() {
        return previous == null ? spec().sources() : previous.sourceTopics();
    }

    /** The source that a record of that topic has come from. A total has none of its own, and gets the first. */
    public String sourceOf(String topic) {
        return sourceTopics().contains(topic) ? topic : sourceTopic;
    }

    /** Whether it comes after the other in its chain, by any number of steps. */
    public boolean follows(PlannedStep other) {
        return previous != null && (previous.name().equals(other.name()) || previous.follows(other));
    }

    /** The last step before it that cannot be run again, and so is where its replays begin; or null. */
    public @Nullable PlannedStep resumeAt() {
        return previous == null || !previous.step().canRunAgain() ? previous : previous.resumeAt();
    }

    /** Whether its records come from a step with {@code follow}, with no aggregate or handler between. */
    public boolean isBehindView() {
        return previous != null
                && previous.step().canRunAgain()
                && (previous.spec().follows() || previous.isBehindView());
    }

    /** Whether a handler comes before it, which decides anew on each record that is written back to the source. */
    boolean followsOwnerOfSource() {
        return previous != null && (previous.step().ownsSource() || previous.followsOwnerOfSource());
    }

    /** Whether its records are elements of one that an earlier step has split. */
    public boolean takesElements() {
        return previous != null
                && previous.step().canRunAgain()
                && (previous.step().splits() || previous.takesElements());
    }

    /** Whether the step gets its records through a repartition topic. */
    public boolean isRepartitioned() {
        // A step that holds records must be able to pause its input, and the DSL's is not known.
        return step.regroups()
                || (scattered
                        && (step.needsKeysTogether()
                                || (step.heldIn() != null && sourceTopics().isEmpty())));
    }

    /** Whether the step takes the results of the one before in an {@link Optional}, which is empty for a filtered record. */
    public boolean takesOptional() {
        return previous != null
                && valueType.toClass() == Optional.class
                && requireNonNull(previous.resultType()).toClass() != Optional.class;
    }

    public @Nullable ResolvableType resultType() {
        return step.keepsValues() ? valueType : spec().resultType();
    }

    public @Nullable ResolvableType resultKeyType() {
        NewKeys keys = step.newKeys();
        return keys != null ? keys.type() : keyType;
    }

    public String resultKeyTopic() {
        NewKeys keys = step.newKeys();
        return keys != null ? keys.topic() : keyTopic;
    }

    static PlannedStep first(StepDeclaration step) {
        List<String> sources = step.spec().sources();
        String topic = sources.isEmpty() ? step.spec().id() + ".records" : sources.get(0);
        return new PlannedStep(
                step, null, topic, step.spec().keyType(), topic, step.spec().valueType(), sources.size() != 1);
    }

    /** Places a step after this one, if it can take this one's results. */
    PlannedStep followedBy(StepDeclaration follower) {
        StepSpec next = follower.spec();
        ResolvableType key = resultKeyType();
        if (key != null && next.keyType() != null && !next.keyType().isAssignableFrom(key)) {
            throw next.invalid(
                    "takes keys of type " + next.keyType() + ", but after " + spec() + " they are of type " + key + ".",
                    "Use one key type along the chain, or change the key with newKey.");
        }
        NewKeys keys = step.newKeys();
        return new PlannedStep(
                follower,
                this,
                sourceTopic,
                key != null ? key : next.keyType(),
                resultKeyTopic(),
                valueTypeFor(next),
                keys != null ? !keys.partitioned() : step.regroups() || (scattered && !isRepartitioned()));
    }

    private ResolvableType valueTypeFor(StepSpec next) {
        ResolvableType result = resultType();
        if (result == null) {
            throw next.invalid(
                    "comes after " + spec() + ", which has no results to pass on.",
                    "Put it after the step before that one.");
        }
        if (next.valueType().isAssignableFrom(result)) {
            return result;
        }
        if (next.valueType().toClass() == Optional.class
                && next.valueType().getGeneric(0).isAssignableFrom(result)) {
            return ResolvableType.forClassWithGenerics(Optional.class, result);
        }
        throw next.invalid(
                "takes values of type " + next.valueType() + ", but " + spec() + " before it returns " + result + ".",
                "Change one of the two types, or put a @StreamFunction between them.");
    }
}
