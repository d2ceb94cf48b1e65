package io.tributary.streams.internal.deploy;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import io.tributary.kafka.internal.StreamsInternals;
import io.tributary.plan.internal.config.ConfiguredStreams;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.admin.StreamsGroupDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/** The consumer groups of an application's pipelines, as the broker sees them now. */
record Groups(Cluster cluster, String applicationId) {
    private static final String MARK = "-plan-";

    /** The {@code client.id} by which a member shows its plan to anyone who describes the group. */
    static String clientId(String plain, String fingerprint) {
        return plain + MARK + fingerprint;
    }

    /** @param unseen the fingerprint to assume for members under Kafka's streams protocol, which show none */
    List<Member> members(String pipeline, String unseen) {
        String group = ConfiguredStreams.groupId(applicationId, pipeline);
        try {
            return cluster
                    .await(requireNonNull(cluster.admin()
                            .describeConsumerGroups(List.of(group))
                            .describedGroups()
                            .get(group)))
                    .members()
                    .stream()
                    .map(member -> memberOf(pipeline, member))
                    .toList();
        } catch (GroupIdNotFoundException noSuchConsumerGroup) {
            return streamsMembers(pipeline, unseen);
        }
    }

    /** Takes a static member out of its group. */
    void remove(Member member) {
        try {
            cluster.await(cluster.admin()
                    .removeMembersFromConsumerGroup(
                            ConfiguredStreams.groupId(applicationId, member.pipeline()),
                            new RemoveMembersFromConsumerGroupOptions(List.of(new MemberToRemove(member.instanceId()))))
                    .all());
        } catch (UnknownMemberIdException gone) {
            // Its session has ended.
        }
    }

    /** The offsets of a pipeline, by topic and partition. */
    Map<String, Map<Integer, Long>> positions(String pipeline, boolean stable) {
        Map<String, Map<Integer, Long>> positions = new HashMap<>();
        cluster.committed(ConfiguredStreams.groupId(applicationId, pipeline), stable)
                .forEach((partition, at) -> positions
                        .computeIfAbsent(partition.topic(), topic -> new TreeMap<>())
                        .put(partition.partition(), at.offset()));
        return positions;
    }

    Map<TopicPartition, OffsetAndMetadata> offsets(String pipeline, String topic) {
        return cluster.committed(ConfiguredStreams.groupId(applicationId, pipeline), topic);
    }

    /** The broker refuses this while the group has members. */
    void commit(String pipeline, Map<TopicPartition, OffsetAndMetadata> offsets) {
        cluster.await(cluster.admin()
                .alterConsumerGroupOffsets(ConfiguredStreams.groupId(applicationId, pipeline), offsets)
                .all());
    }

    private Member memberOf(String pipeline, MemberDescription member) {
        int mark = member.clientId().lastIndexOf(MARK);
        String shown = mark < 0 ? "" : member.clientId().substring(mark + MARK.length());
        String fingerprint = shown.matches("[0-9a-f]{12}") ? shown : "";
        return new Member(
                pipeline,
                fingerprint,
                member.groupInstanceId().orElse(""),
                member.assignment().topicPartitions().stream()
                        .map(TopicPartition::topic)
                        .collect(Collectors.toSet()),
                !fingerprint.isEmpty() || StreamsInternals.isStreamThread(member.clientId())
                        ? null
                        : "the consumer '" + Text.line(member.clientId()) + "' at " + Text.line(member.host())
                                + " is in the group '" + ConfiguredStreams.groupId(applicationId, pipeline) + "'");
    }

    private List<Member> streamsMembers(String pipeline, String fingerprint) {
        String group = ConfiguredStreams.groupId(applicationId, pipeline);
        try {
            StreamsGroupDescription found = cluster.await(requireNonNull(cluster.admin()
                    .describeStreamsGroups(List.of(group))
                    .describedGroups()
                    .get(group)));
            Set<String> topics = found.subtopologies().stream()
                    .flatMap(part -> Stream.concat(
                            part.sourceTopics().stream(), part.repartitionSourceTopics().keySet().stream()))
                    .collect(Collectors.toSet());
            return found.members().stream()
                    .map(member -> new Member(pipeline, fingerprint, "", topics, null))
                    .toList();
        } catch (GroupIdNotFoundException | UnsupportedVersionException | AuthorizationException nobodyHasJoined) {
            return List.of();
        }
    }

    /**
     * One stream thread, or a plain consumer.
     *
     * @param fingerprint empty for the first release and for a plain consumer
     * @param instanceId empty unless it is a static member
     * @param stranger says who and where it is, if it is a plain consumer
     */
    record Member(
            String pipeline,
            String fingerprint,
            String instanceId,
            Set<String> topics,
            @Nullable String stranger) {

        boolean isFirstRelease() {
            return fingerprint.isEmpty() && stranger == null;
        }
    }
}
