package io.tributary.streams.internal.deploy;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.TopicRecords;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.StepSpec;
import io.tributary.plan.internal.config.ConfiguredStreams;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicDeletionDisabledException;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out whether the state of some steps still matches their offsets, and what would mend it. Where nothing would, it refuses. */
final class Recovery {

    private static final Logger log = LoggerFactory.getLogger(Recovery.class);

    private final Scene scene;
    private final Readers readers;
    private final Progress noted;
    private final boolean isNoted;
    private final Map<Integer, Long> read;

    Recovery(Scene scene, Readers readers) {
        this.scene = scene;
        this.readers = readers;
        Bytes note = scene.noted().get(readers.key());
        this.isNoted = note != null;
        this.noted = note == null ? Progress.NONE : Progress.fromBytes(note.get());
        this.read = offsets(readers.pipeline(), readers.source());
    }

    /** What is to be done while the pipeline's group is empty, or null if all is well. */
    @Nullable
    Runnable repair() {
        Optional<String> lost = readers.lastingTopics().filter(this::isLost).findFirst();
        if (lost.isPresent()) {
            return wasReset()
                    ? () -> {
                        forget();
                        log.warn(
                                "The state and the offsets of the group '{}' in '{}' have been reset. Its steps start afresh.",
                                group(),
                                readers.source());
                    }
                    : rebuildOrRefuse(
                            lost.get(),
                            "has lost its state, as '" + lost.get() + "' has been deleted",
                            afresh(lost.get()));
        }
        rejectOtherSource();
        readers.internalTopics(state -> state.content() == State.Content.PASSING)
                .filter(topic -> noted.hasLost(topic, scene.topics()))
                .forEach(topic -> log.error(
                        "'{}' has been deleted. Any records that {} had there are lost, and must be sent again.",
                        topic,
                        readers.ownerOf(topic)));
        // Offsets do not expire under a running group.
        return scene.busyPipelines().contains(readers.pipeline())
                ? null
                : isNoted ? mendNotedOffsets() : mendUnnotedOffsets();
    }

    private boolean isLost(String topic) {
        // With no note of the topic itself: whatever needs all rows has had its changelog since the first of them.
        return noted.hasLost(topic, scene.topics())
                || (!scene.topics().containsKey(topic)
                        && readers.internalTopics(state -> state.content() == State.Content.ALL_ROWS)
                                .anyMatch(topic::equals)
                        && scene.before().steps().stream()
                                .anyMatch(step -> step.source().equals(readers.source())
                                        && step.internalTopics().contains(topic))
                        && hasRead());
    }

    /** Whether someone has taken away all of the state and rewound the offsets. Offsets that have only gone may have expired. */
    private boolean wasReset() {
        return readers.lastingTopics().noneMatch(scene.topics()::containsKey)
                && (!read.isEmpty()
                        || noted.offsets(readers.source()).values().stream().allMatch(offset -> offset == 0))
                && (read.values().stream().allMatch(offset -> offset == 0)
                        || (!hasRead() && !read.equals(noted.offsets(readers.source()))));
    }

    private void rejectOtherSource() {
        if (noted.hasLost(readers.source(), scene.topics())
                && noted.offsets(readers.source()).values().stream().anyMatch(offset -> offset > 0)) {
            readers.internalTopics(state -> state.content() == State.Content.ALL_ROWS)
                    .filter(noted.topics()::containsKey)
                    .findFirst()
                    .ifPresent(topic -> {
                        throw readers.ownerOf(topic)
                                .invalid(
                                        "has kept the rows of '" + readers.source()
                                                + "', which has been created anew, so rows that are not written again would stay in its results.",
                                        afresh(topic));
                    });
        }
    }

    private @Nullable Runnable mendNotedOffsets() {
        Map<TopicPartition, OffsetAndMetadata> gone = new HashMap<>();
        readers.topics()
                .filter(topic -> !noted.hasLost(topic, scene.topics()))
                .forEach(topic -> noted.offsets(topic).forEach((partition, offset) -> {
                    if (!offsets(readers.pipeline(), topic).containsKey(partition)) {
                        gone.put(new TopicPartition(topic, partition), new OffsetAndMetadata(offset));
                    }
                }));
        if (gone.isEmpty()) {
            return null;
        }
        Optional<String> written = scene
                .cluster()
                .sizes(existing(readers.lastingTopics().filter(noted.topics()::containsKey)))
                .entrySet()
                .stream()
                .filter(size -> size.getValue()
                        != requireNonNull(noted.topics().get(size.getKey())).size())
                .map(Map.Entry::getKey)
                .findFirst();
        return written.isPresent()
                ? withoutOffsets(written.get())
                : () -> {
                    scene.groups().commit(readers.pipeline(), gone);
                    log.warn(
                            "The group '{}' had lost its offsets in '{}', and goes on from those that were last noted: {}.",
                            group(),
                            readers.source(),
                            noted.offsets(readers.source()));
                };
    }

    /** Under at-least-once, a crash before the first commit leaves state without offsets too. */
    private @Nullable Runnable mendUnnotedOffsets() {
        DeployedPlan before = scene.before();
        if (!read.isEmpty()
                || (before.isInferred()
                        && !offsets(PlannedStep.DEFAULT_PIPELINE, readers.source())
                                .isEmpty())) {
            return null;
        }
        return readers.nodes().stream()
                .filter(node -> node.isExactlyOnce() || before.isInferred())
                .filter(node -> before.step(node.spec().id()).stream()
                        .allMatch(former ->
                                former.source().isEmpty() || former.source().equals(readers.source())))
                .flatMap(node -> readers.lastingTopics()
                        .filter(topic -> node.state().byTopic().containsKey(topic)))
                .filter(topic -> scene.topics().containsKey(topic) && hasRecords(topic) && hasRecords(readers.source()))
                .findFirst()
                .map(this::withoutOffsets)
                .orElse(null);
    }

    private Runnable withoutOffsets(String topic) {
        Map<Integer, Long> last = noted.offsets(readers.source());
        return rebuildOrRefuse(
                topic,
                "has state in '" + topic + "', but the group '" + group() + "' has lost its offsets in '"
                        + readers.source() + "', so records would take effect twice",
                "Set the offsets to where it stopped, with kafka-consumer-groups --group " + group() + " --topic "
                        + readers.topics()
                                .filter(input -> input.equals(readers.source()) || input.endsWith("-repartition"))
                                .collect(Collectors.joining(" --topic "))
                        + " --reset-offsets --execute --to-datetime <the time of the stop>."
                        + (last.isEmpty() ? "" : " It had got at least to " + last + ".")
                        + " " + (readers.keepers().isEmpty() ? "Or reset the application." : afresh(topic)));
    }

    private Runnable rebuildOrRefuse(String topic, String fault, String remedy) {
        StepSpec step = readers.ownerOf(topic);
        String obstacle = readers.unrepeatable()
                .map(other -> other + " would take its records a second time")
                .or(() -> Optional.of("'" + readers.source() + "' no longer has all its rows")
                        .filter(unused -> !hasAllRows()))
                .or(() -> Optional.of("tributary.create-topics is none")
                        .filter(unused -> !scene.notes().mayCreate()))
                .orElse(null);
        if (obstacle != null) {
            throw step.invalid(fault + ". It cannot be rebuilt, since " + obstacle + ".", remedy);
        }
        return () -> {
            try {
                scene.cluster().delete(existing(readers.internalTopics(state -> true)));
            } catch (AuthorizationException | TopicDeletionDisabledException ex) {
                throw step.invalid(
                        fault + ". It cannot be rebuilt, since the rest of its state cannot be deleted: "
                                + Text.cause(ex) + ".",
                        remedy);
            }
            scene.groups()
                    .commit(
                            readers.pipeline(),
                            starts().entrySet().stream()
                                    .collect(Collectors.toMap(
                                            at -> new TopicPartition(readers.source(), at.getKey()),
                                            at -> new OffsetAndMetadata(at.getValue()))));
            forget();
            log.warn("{} {}. It is rebuilt from the start of '{}'.", step, fault, readers.source());
        };
    }

    private String afresh(String topic) {
        StepSpec step = readers.ownerOf(topic);
        List<String> keepers = readers.keepersFrom(step);
        return (keepers.isEmpty()
                        ? "To go on without that state, give it a new state-name, and add " + step.id()
                        : "To start afresh, give " + String.join(" and ", keepers)
                                + " a new state-name and a new pipeline, and add " + String.join(",", keepers))
                + " to tributary.dropped-steps. Or reset the application, which includes deleting '"
                + NoteTopic.nameFor(scene.groups().applicationId()) + "'.";
    }

    private void forget() {
        scene.notes().write(Map.of(readers.key(), Progress.NONE.toBytes()));
    }

    private boolean hasRead() {
        Map<Integer, Long> starts = starts();
        return read.entrySet().stream().anyMatch(at -> at.getValue() > starts.getOrDefault(at.getKey(), 0L));
    }

    private boolean hasAllRows() {
        return starts().values().stream().allMatch(offset -> offset == 0)
                || TopicConfig.CLEANUP_POLICY_COMPACT.equals(scene.cluster()
                        .configuration(ConfigResource.Type.TOPIC, readers.source())
                        .get(TopicConfig.CLEANUP_POLICY_CONFIG));
    }

    private boolean hasRecords(String topic) {
        List<Object> found = new ArrayList<>();
        scene.records().scan(topic, new HashMap<>(), record -> !found.add(record));
        return !found.isEmpty();
    }

    private Map<Integer, Long> starts() {
        return scene.records().starts(readers.source());
    }

    private List<TopicDescription> existing(Stream<String> topics) {
        return topics.map(scene.topics()::get).filter(Objects::nonNull).toList();
    }

    private Map<Integer, Long> offsets(String pipeline, String topic) {
        return scene.offsets().getOrDefault(pipeline, Map.of()).getOrDefault(topic, Map.of());
    }

    private String group() {
        return ConfiguredStreams.groupId(scene.groups().applicationId(), readers.pipeline());
    }

    /**
     * What was found on the cluster: first the notes, then the offsets of each pipeline by topic, and then the topics.
     *
     * @param busyPipelines those whose groups have members
     */
    record Scene(
            Groups groups,
            TopicRecords records,
            NoteTopic notes,
            DeployedPlan before,
            Set<String> busyPipelines,
            Map<String, Bytes> noted,
            Map<String, Map<String, Map<Integer, Long>>> offsets,
            Map<String, TopicDescription> topics) {

        Cluster cluster() {
            return groups.cluster();
        }
    }
}
