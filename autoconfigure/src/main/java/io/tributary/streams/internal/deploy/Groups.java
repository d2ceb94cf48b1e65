package io.tributary.streams.internal.deploy;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.cluster.Cluster;
import io.tributary.plan.internal.config.ConfiguredStreams;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/** The consumer groups of an application's pipelines, as the broker sees them now. */
record Groups(Cluster cluster, String applicationId) {
    private static final String MARK = "-plan-";

    /** The {@code client.id} by which a member shows its plan to anyone who describes the group. */
    static String clientId(String plain, String fingerprint) {
        return plain + MARK + fingerprint;
    }

    List<Member> members(Set<String> pipelines) {
        List<Member> members = new ArrayList<>();
        for (String pipeline : pipelines) {
            String group = ConfiguredStreams.groupId(applicationId, pipeline);
            try {
                for (MemberDescription member : cluster.await(requireNonNull(cluster.admin()
                                .describeConsumerGroups(List.of(group))
                                .describedGroups()
                                .get(group)))
                        .members()) {
                    int mark = member.clientId().lastIndexOf(MARK);
                    String fingerprint = mark < 0 ? "" : member.clientId().substring(mark + MARK.length());
                    members.add(new Member(
                            pipeline,
                            fingerprint.matches("[0-9a-f]{12}") ? fingerprint : "",
                            member.groupInstanceId().orElse(""),
                            member.assignment().topicPartitions().stream()
                                    .map(TopicPartition::topic)
                                    .collect(Collectors.toSet())));
                }
            } catch (GroupIdNotFoundException unused) {
                // Nobody has joined it yet.
            }
        }
        return members;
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

    /**
     * One stream thread.
     *
     * @param fingerprint empty for the first release
     * @param instanceId empty unless it is a static member
     */
    record Member(String pipeline, String fingerprint, String instanceId, Set<String> topics) {}
}
