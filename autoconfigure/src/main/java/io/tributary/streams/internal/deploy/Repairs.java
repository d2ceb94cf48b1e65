package io.tributary.streams.internal.deploy;

import io.tributary.internal.StartupException;
import io.tributary.internal.cluster.TopicRecords;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.topology.internal.StepNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.common.utils.Bytes;

/** Has each {@link Recovery} carried out, while other instances may be starting and doing the same. */
record Repairs(Membership membership, TopicRecords records, NoteTopic notes, List<StepNode> nodes) {

    /** What is to be mended. It changes nothing, and throws if something cannot be. */
    Map<Readers, Runnable> find(DeployedPlan before, BooleanSupplier notesHold) {
        Groups groups = membership.groups();
        List<Readers> all = Readers.of(
                nodes,
                node -> before.step(node.spec().id())
                        .filter(former -> !before.isInferred())
                        .map(DeployedStep::pipeline)
                        .orElse(node.planned().pipeline()));
        Set<String> pipelines = Stream.concat(
                        Stream.of(PlannedStep.DEFAULT_PIPELINE), all.stream().map(Readers::pipeline))
                .collect(Collectors.toSet());
        Map<String, Bytes> noted = notes.read();
        Recovery.Scene scene = new Recovery.Scene(
                groups,
                records,
                notes,
                before,
                busy(pipelines),
                notesHold.getAsBoolean() ? noted : Map.of(),
                pipelines.stream()
                        .collect(Collectors.toMap(pipeline -> pipeline, pipeline -> groups.positions(pipeline, false))),
                groups.cluster().describe(Readers.topicsOf(all)));
        Map<Readers, Runnable> repairs = new LinkedHashMap<>();
        try {
            all.forEach(readers -> repairs.compute(readers, (same, none) -> new Recovery(scene, readers).repair()));
        } catch (StartupException ex) {
            if (noted.equals(notes.read())) {
                throw ex;
            }
            return find(before, notesHold);
        }
        // A sibling writes its notes before it starts. So if they are unchanged, none of the topics above is a new one
        // of that sibling's.
        return repairs.isEmpty() || noted.equals(notes.read()) ? repairs : find(before, notesHold);
    }

    /** Returns false if a repair must wait for other members to leave. They notice what is wrong by themselves. */
    boolean carryOut(Map<Readers, Runnable> repairs) {
        if (repairs.isEmpty()) {
            return true;
        }
        Set<String> concerned = repairs.keySet().stream().map(Readers::pipeline).collect(Collectors.toSet());
        membership.leave(membership.members(concerned));
        if (!busy(concerned).isEmpty()) {
            return false;
        }
        try {
            repairs.values().forEach(Runnable::run);
            return true;
        } catch (UnknownMemberIdException siblingHasJoined) {
            return false;
        }
    }

    private Set<String> busy(Set<String> pipelines) {
        return membership.members(pipelines).stream()
                .filter(member -> !membership.isOwn(member))
                .map(Groups.Member::pipeline)
                .collect(Collectors.toSet());
    }
}
