package io.tributary.streams.internal.deploy;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.StartupException;
import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.TopicRecords;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.kafka.internal.ForwardingClients;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.config.PipelineConfigs;
import io.tributary.topology.internal.StepNode;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.Topology;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This instance's plan among those of the application's other instances. Two plans never run at once. */
public final class Deployment {
    private static final Logger log = LoggerFactory.getLogger(Deployment.class);

    /** A broker forgets the offsets of a group without members after a week. */
    private static final Duration NOTE_INTERVAL = Duration.ofHours(1);

    private static final Duration TIE_WINDOW = Duration.ofMinutes(1);

    private final Cluster cluster;
    private final List<StepNode> nodes;
    private final DeployedPlan plan;
    private final Groups groups;
    private final PlanNote note;
    private final Predicate<String> isDropped;
    private final boolean joinsGroups;
    private final Membership membership;
    private final Repairs repairs;
    private final ProgressNotes progress;
    private @Nullable String stranger;

    /** The note as it stood while the first release was seen running. That release writes none, so this one is out of date. */
    private PlanNote.@Nullable Noted outdated;

    private boolean sawRelease;
    private Deadline tiePossible = Deadline.after(Duration.ZERO);
    private Deadline noteDue = Deadline.after(Duration.ZERO);
    private Deadline progressDue = Deadline.after(NOTE_INTERVAL);

    /** Completes the topologies with the stores that earlier plans have left records in. */
    public Deployment(
            Cluster cluster,
            TopicRecords records,
            NoteTopic notes,
            PipelineConfigs configs,
            List<State> knownStates,
            List<StepNode> nodes,
            Map<String, Topology> topologies,
            String deadLetterTopic,
            Predicate<String> isDropped) {
        String applicationId = configs.main().applicationId();
        this.cluster = cluster;
        this.nodes = nodes;
        this.isDropped = isDropped;
        this.groups = new Groups(cluster, applicationId);
        this.note = new PlanNote(cluster, notes, applicationId, deadLetterTopic, knownStates);

        this.joinsGroups = topologies.values().stream()
                .anyMatch(topology -> !topology.describe().subtopologies().isEmpty());
        Set<String> existing = topicNames();
        nodes.forEach(node -> node.state()
                .keepHeldRecords(
                        existing, requireNonNull(topologies.get(node.planned().pipeline()))));
        this.plan = DeployedPlan.of(nodes, topologies);
        this.membership = new Membership(groups, plan, configs.all());
        this.repairs = new Repairs(membership, records, notes, nodes);
        this.progress = new ProgressNotes(notes, applicationId, nodes);
    }

    public String fingerprint() {
        return plan.fingerprint();
    }

    /** Throws a {@link StartupException} if this plan cannot follow the one that ran last. */
    public void check() {
        if (!nodes.isEmpty()) {
            PlanNote.Noted noted = note.read();
            Change change = changeFrom(noted, membership.members(pipelinesWith(noted)));
            findRepairs(change);
            check(change);
        }
    }

    /** Carries offsets over and notes this plan, unless another still runs. Then it returns false, and is to be asked again. */
    public boolean takeOver() {
        if (!joinsGroups) {
            return true;
        }
        PlanNote.Noted noted = note.read();
        List<Groups.Member> members = membership.members(pipelinesWith(noted));
        Change change = changeFrom(noted, members);
        stranger = members.stream()
                .map(Groups.Member::stranger)
                .filter(Objects::nonNull)
                .sorted()
                .findFirst()
                .orElse(null);
        membership.leaveUnlessResuming(members);
        if (change.hasOthers() || !repairs.carryOut(findRepairs(change))) {
            return false;
        }
        Map<String, Map<TopicPartition, OffsetAndMetadata>> offsets;
        try {
            check(change);
            offsets = change.offsetsToCarry();
        } catch (StartupException ex) {
            if (Objects.equals(noted, note.read())) {
                throw ex;
            }
            return takeOver();
        }
        // A sibling notes its plan before it starts. So if the note is unchanged, the offsets are still as the last
        // plan left them.
        if (!Objects.equals(noted, note.read())) {
            return takeOver();
        }
        try {
            membership.leave(members.stream()
                    .filter(member -> offsets.containsKey(member.pipeline()))
                    .toList());
            offsets.forEach(groups::commit);
        } catch (UnknownMemberIdException siblingHasJoined) {
            return false;
        }
        offsets.forEach((pipeline, carried) -> log.info(
                "The pipeline '{}' goes on from the offsets of the one that its steps ran in before: {}",
                pipeline,
                carried.keySet()));
        progress.begin(cluster);
        writeNote();
        sawRelease = false;
        tiePossible = Deadline.after(TIE_WINDOW);
        return true;
    }

    /** The plain consumer that kept this instance from taking over when it last tried, or null. */
    public @Nullable String stranger() {
        return stranger;
    }

    /** Notes the progress while the pipelines run. Returns a topic that has been deleted under them, or null. */
    public @Nullable String follow() {
        boolean due = progressDue.hasPassed();
        String lost = progress.follow(cluster, due);
        progressDue = due ? Deadline.after(NOTE_INTERVAL) : progressDue;
        return lost;
    }

    /** Notes where the pipelines have stopped. */
    public void stopped(Duration limit) {
        progress.follow(cluster.within(limit), true);
    }

    /** Whether another plan has joined at the same moment and goes first. The first release always does, as it cannot stand by. */
    public boolean mustYield() {
        if (!joinsGroups) {
            return false;
        }
        // Only the note tells of a rival whose pipelines are all others than these, so the plan that it names goes
        // first.
        List<Groups.Member> inOwnGroups = others(plan.pipelines());
        PlanNote.Noted noted = tiePossible.hasPassed() && inOwnGroups.isEmpty() ? null : note.read();
        String first = noted == null ? "" : noted.plan().fingerprint();
        List<Groups.Member> others =
                noted == null || first.equals(plan.fingerprint()) ? inOwnGroups : others(pipelinesWith(noted));
        if (others.isEmpty()) {
            if (noteDue.hasPassed()) {
                writeNote();
            }
            return false;
        }
        return others.stream()
                .map(Groups.Member::fingerprint)
                .anyMatch(other -> other.isEmpty()
                        || other.equals(first)
                        || (!first.equals(plan.fingerprint()) && other.compareTo(plan.fingerprint()) < 0));
    }

    private Set<String> pipelinesWith(PlanNote.@Nullable Noted noted) {
        Set<String> pipelines = new HashSet<>(plan.pipelines());
        pipelines.addAll(noted == null ? Set.of() : noted.plan().pipelines());
        return pipelines;
    }

    /** The same clients, but for a main consumer that shows this plan's fingerprint. */
    public KafkaClientSupplier marking(KafkaClientSupplier clients) {
        return new ForwardingClients(clients) {
            @Override
            public Consumer<byte[], byte[]> getConsumer(Map<String, Object> given) {
                Map<String, Object> config = new HashMap<>(given);
                config.put(
                        ConsumerConfig.CLIENT_ID_CONFIG,
                        Groups.clientId(
                                String.valueOf(given.get(ConsumerConfig.CLIENT_ID_CONFIG)), plan.fingerprint()));
                return super.getConsumer(config);
            }
        };
    }

    private Change changeFrom(PlanNote.@Nullable Noted noted, List<Groups.Member> members) {
        if (members.stream().anyMatch(Groups.Member::isFirstRelease)) {
            outdated = noted;
            sawRelease = true;
        } else if (members.stream().anyMatch(member -> member.stranger() == null) || !Objects.equals(noted, outdated)) {
            sawRelease = false;
        }
        return new Change(
                noted == null || sawRelease
                        ? DeployedPlan.inferred(groups.applicationId(), topicNames(), note.knownStates())
                        : noted.plan(),
                plan,
                members.stream().filter(membership::isOther).toList(),
                sawRelease,
                groups);
    }

    private Map<Readers, Runnable> findRepairs(Change change) {
        return repairs.find(change.before(), () -> !sawRelease && note.wasLastToRun());
    }

    private void check(Change change) {
        membership.rejectChangeUnderStreamsProtocol(change.before());
        Set<String> topics = Stream.concat(
                        change.before().steps().stream().flatMap(DeployedStep::repartitionTopics),
                        plan.steps().stream()
                                .flatMap(
                                        step -> Stream.concat(step.sources().stream(), step.internalTopics().stream())))
                .collect(Collectors.toSet());
        StateChecks checks = new StateChecks(change, cluster, isDropped, cluster.describe(topics));
        nodes.forEach(checks::check);
    }

    private List<Groups.Member> others(Set<String> pipelines) {
        return membership.members(pipelines).stream()
                .filter(membership::isOther)
                .toList();
    }

    private void writeNote() {
        if (!nodes.isEmpty()) {
            note.write(plan);
        }
        noteDue = Deadline.after(NOTE_INTERVAL);
    }

    private Set<String> topicNames() {
        return cluster.await(cluster.admin().listTopics().names());
    }
}
