package io.tributary.streams.internal.deploy;

import io.tributary.internal.StartupException;
import io.tributary.plan.internal.config.ConfiguredStreams;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells this instance's own members from those with its plan, from those with another, and from plain consumers. */
record Membership(Groups groups, DeployedPlan plan, Collection<ConfiguredStreams> configs) {

    /** A plain consumer in a group that this plan does not use is of no concern. */
    List<Groups.Member> members(Set<String> pipelines) {
        Set<String> own = plan.pipelines();
        return pipelines.stream()
                .flatMap(pipeline ->
                        groups
                                .members(pipeline, usesStreamsProtocol(pipeline) ? plan.fingerprint() : "unknown")
                                .stream())
                .filter(member -> member.stranger() == null || own.contains(member.pipeline()))
                .toList();
    }

    boolean isOther(Groups.Member member) {
        return !member.fingerprint().equals(plan.fingerprint()) && !isOwn(member);
    }

    /** A static member stays in its group when it stops, so this instance can meet its former self. */
    boolean isOwn(Groups.Member member) {
        return configs.stream()
                .map(ConfiguredStreams::instanceId)
                .filter(Objects::nonNull)
                .anyMatch(id -> member.instanceId().matches(Pattern.quote(id) + "-\\d+"));
    }

    /**
     * Removes this instance's former self if that had another plan, since a static member that takes its own place goes on showing its old client id. It is
     * also removed if this instance will stand by, so that its tasks move at once.
     */
    void leaveUnlessResuming(List<Groups.Member> members) {
        if (members.stream().anyMatch(member -> !member.fingerprint().equals(plan.fingerprint()))) {
            leave(members);
        }
    }

    /** Removes those of the members that are this instance's former self. */
    void leave(List<Groups.Member> members) {
        members.stream().filter(this::isOwn).forEach(groups::remove);
    }

    /** Under that protocol a member cannot show its plan, and a group keeps its first topology for good. */
    void rejectChangeUnderStreamsProtocol(DeployedPlan before) {
        if (!before.isInferred()
                && !before.fingerprint().equals(plan.fingerprint())
                && configs.stream().anyMatch(ConfiguredStreams::usesStreamsProtocol)) {
            throw new StartupException(
                    "This plan reads other topics or keeps other state than the one that ran last, which group.protocol=streams does not allow.",
                    "Remove group.protocol=streams for this deploy. The new instances then stand by until the old ones have left.");
        }
    }

    private boolean usesStreamsProtocol(String pipeline) {
        return configs.stream().anyMatch(config -> config.pipeline().equals(pipeline) && config.usesStreamsProtocol());
    }
}
