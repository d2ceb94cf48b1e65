package io.tributary.streams.internal.deploy;

import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import io.tributary.plan.internal.State;
import java.io.ByteArrayInputStream;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileCopyUtils;
import org.springframework.util.function.ThrowingSupplier;

/**
 * Where the plan that last ran is noted: as the metadata of an offset, in a group that nobody joins. That takes no topic and no
 * right that an application does not have anyway. The offset itself is the time of writing, so the group shows no lag.
 */
record PlanNote(Cluster cluster, String applicationId, String deadLetterTopic, List<State> knownStates) {
    private static final Logger log = LoggerFactory.getLogger(PlanNote.class);

    @Nullable
    Noted read() {
        try {
            return cluster
                    .await(cluster.admin().listConsumerGroupOffsets(group()).partitionsToOffsetAndMetadata())
                    .values()
                    .stream()
                    .filter(Objects::nonNull)
                    .max(Comparator.comparingLong(OffsetAndMetadata::offset))
                    .map(note ->
                            new Noted(DeployedPlan.fromBytes(inflate(note.metadata()), knownStates), note.offset()))
                    .orElse(null);
        } catch (AuthorizationException notAllowed) {
            return null;
        }
    }

    void write(DeployedPlan plan) {
        try {
            cluster.await(cluster.admin()
                    .alterConsumerGroupOffsets(
                            group(),
                            Map.of(
                                    new TopicPartition(deadLetterTopic, 0),
                                    new OffsetAndMetadata(System.currentTimeMillis(), deflate(plan.toBytes()))))
                    .all());
        } catch (AuthorizationException | OffsetMetadataTooLarge ex) {
            log.warn(
                    "Cannot note the plan in the group '{}': {}. The next deploy will not know which pipeline a step ran in. That takes Read on the group and on '{}'.",
                    group(),
                    Text.cause(ex),
                    deadLetterTopic);
        }
    }

    /** No pipeline's name has an underscore. */
    private String group() {
        return applicationId + ".tributary_plan";
    }

    private static String deflate(byte[] bytes) {
        return Base64.getEncoder()
                .encodeToString(ThrowingSupplier.of(() ->
                                FileCopyUtils.copyToByteArray(new DeflaterInputStream(new ByteArrayInputStream(bytes))))
                        .get());
    }

    private static byte[] inflate(String text) {
        return ThrowingSupplier.of(() -> FileCopyUtils.copyToByteArray(new InflaterInputStream(
                        new ByteArrayInputStream(Base64.getDecoder().decode(text)))))
                .get();
    }

    record Noted(DeployedPlan plan, long time) {}
}
