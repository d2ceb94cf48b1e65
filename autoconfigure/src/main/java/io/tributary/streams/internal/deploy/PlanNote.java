package io.tributary.streams.internal.deploy;

import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.plan.internal.State;
import java.io.ByteArrayInputStream;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileCopyUtils;
import org.springframework.util.function.ThrowingSupplier;

/**
 * The plan that last ran. It is noted in the {@link NoteTopic}, and also as the metadata of an offset in a group that nobody joins. The second release
 * knows only the latter, which takes no topic. The offset itself is the time of writing, so the group shows no lag.
 */
record PlanNote(
        Cluster cluster, NoteTopic topic, String applicationId, String deadLetterTopic, List<State> knownStates) {

    private static final Logger log = LoggerFactory.getLogger(PlanNote.class);
    private static final StoredFormat FORMAT = new StoredFormat("note of a plan", 1);
    private static final String KEY = "plan";

    /** The later of the two notes. */
    @Nullable
    Noted read() {
        return latest().filter(noted -> !noted.plan().isInferred()).orElse(null);
    }

    /** It is later than the note before, whatever the clocks say. */
    void write(DeployedPlan plan) {
        long time = Math.max(
                System.currentTimeMillis(),
                latest().map(noted -> noted.time() + 1).orElse(0L));
        topic.write(Map.of(KEY, Bytes.wrap(new Noted(plan, time).toBytes())));
        try {
            try {
                commit(plan, time);
            } catch (OffsetMetadataTooLarge ex) {
                if (inGroup().findAny().isPresent()) {
                    commit(new DeployedPlan("", List.of()), time - 1); // so that no earlier plan stands there
                }
            }
        } catch (AuthorizationException | UnknownTopicOrPartitionException ex) {
            log.debug("Cannot note the plan in the group '{}'", group(), ex);
        }
    }

    /** Whether the notes of progress can be believed: no earlier release has run since, and no mirror has copied them. */
    boolean wasLastToRun() {
        long own = inTopic().mapToLong(Noted::time).findAny().orElse(0);
        return !topic.isCopy() && inGroup().allMatch(noted -> noted.time() <= own);
    }

    private Stream<Noted> inTopic() {
        return Stream.ofNullable(topic.read().get(KEY)).map(note -> Noted.fromBytes(note.get(), knownStates));
    }

    private Optional<Noted> latest() {
        return Stream.concat(inTopic(), inGroup()).max(Comparator.comparingLong(Noted::time));
    }

    private Stream<Noted> inGroup() {
        try {
            return cluster.committed(group(), false).values().stream()
                    .map(note -> new Noted(
                            DeployedPlan.fromBytes(inflate(Base64.getDecoder().decode(note.metadata())), knownStates),
                            note.offset()));
        } catch (AuthorizationException notAllowed) {
            return Stream.empty();
        }
    }

    private void commit(DeployedPlan plan, long time) {
        OffsetAndMetadata note =
                new OffsetAndMetadata(time, Base64.getEncoder().encodeToString(deflate(plan.toBytes())));
        cluster.await(cluster.admin()
                .alterConsumerGroupOffsets(group(), Map.of(new TopicPartition(deadLetterTopic, 0), note))
                .all());
    }

    /** No pipeline's name has an underscore. */
    private String group() {
        return applicationId + ".tributary_plan";
    }

    private static byte[] deflate(byte[] bytes) {
        return ThrowingSupplier.of(
                        () -> FileCopyUtils.copyToByteArray(new DeflaterInputStream(new ByteArrayInputStream(bytes))))
                .get();
    }

    private static byte[] inflate(byte[] bytes) {
        return ThrowingSupplier.of(
                        () -> FileCopyUtils.copyToByteArray(new InflaterInputStream(new ByteArrayInputStream(bytes))))
                .get();
    }

    record Noted(DeployedPlan plan, long time) {

        static Noted fromBytes(byte[] bytes, List<State> knownStates) {
            FrameReader frame = FORMAT.reader(bytes);
            return new Noted(DeployedPlan.fromBytes(frame.bytes(), knownStates), frame.int64());
        }

        byte[] toBytes() {
            return FORMAT.writer().bytes(plan.toBytes()).int64(time).toBytes();
        }
    }
}
