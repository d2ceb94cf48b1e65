package io.tributary.streams.internal;

import io.tributary.internal.Text;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.plan.internal.PlannedStep;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.KafkaStreams;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.context.ApplicationEventPublisher;

/** How Streams is doing. It answers at once, whereas the factory bean blocks all through a restore. */
public final class StreamsStatus {

    private final HealthProperties properties;
    private final ApplicationEventPublisher events;
    private final Supplier<@Nullable ApplicationAvailability> availability;
    private volatile Map<String, KafkaStreams> streams = Map.of();
    private volatile Condition withoutStreams = Condition.IDLE;
    private volatile @Nullable Deadline rebalanceTolerated;
    private volatile Deadline silenceTolerated = Deadline.after(Duration.ZERO);

    private volatile @Nullable String stall;
    private volatile @Nullable String stranger;
    private volatile boolean relaunchKeepsFailing;
    private volatile Deadline impaired = Deadline.after(Duration.ZERO);

    public StreamsStatus(
            HealthProperties properties,
            ApplicationEventPublisher events,
            Supplier<@Nullable ApplicationAvailability> availability) {
        this.properties = properties;
        this.events = events;
        this.availability = availability;
    }

    public Condition condition() {
        List<KafkaStreams.State> states =
                streams.values().stream().map(KafkaStreams::state).toList();
        if (states.isEmpty()) {
            return relaunchKeepsFailing
                    ? Condition.DEAD
                    : isStandingBy() && silenceTolerated.hasPassed()
                            ? Condition.BROKER_UNREACHABLE
                            : stranger() != null ? Condition.GROUP_IN_USE : withoutStreams;
        }
        if (states.stream().anyMatch(KafkaStreams.State::hasStartedOrFinishedShuttingDown)) {
            return Condition.DEAD;
        }
        boolean allRun = states.stream().allMatch(KafkaStreams.State.RUNNING::equals);
        if (stall != null) {
            return Condition.STALLED;
        }
        if (allRun) {
            rebalanceTolerated = Deadline.after(properties.rebalanceGrace());
        }
        if (silenceTolerated.hasPassed()) {
            return Condition.BROKER_UNREACHABLE;
        }
        if (!impaired.hasPassed()) {
            return Condition.IMPAIRED;
        }
        Deadline tolerated = rebalanceTolerated;
        if (tolerated == null) {
            return Condition.STARTING;
        }
        return !allRun && tolerated.hasPassed() ? Condition.REBALANCING : Condition.RUNNING;
    }

    public boolean isStandingBy() {
        return withoutStreams == Condition.STANDBY && streams.isEmpty();
    }

    /** The plain consumer that keeps Streams out of its group, or null. */
    public @Nullable String stranger() {
        return isStandingBy() ? stranger : null;
    }

    boolean hasPipelines() {
        return !streams.isEmpty();
    }

    boolean isRunning(String pipeline) {
        KafkaStreams client = streams.get(pipeline);
        return client != null && client.state() == KafkaStreams.State.RUNNING;
    }

    /** How far, in percent, each store has come that a pipeline waits for. Empty if the broker does not say. */
    public Map<String, Integer> restoring() {
        Map<String, Integer> stores = new HashMap<>();
        try {
            streams.values().stream()
                    .filter(client -> client.state() == KafkaStreams.State.REBALANCING && brokerAnswers())
                    .forEach(client -> client.allLocalStorePartitionLags()
                            .forEach((store, lags) -> lags.values().stream()
                                    .filter(lag -> lag.offsetLag() > 0)
                                    .forEach(lag -> stores.merge(
                                            store,
                                            (int) (100 * lag.currentOffsetPosition() / lag.endOffsetPosition()),
                                            Math::min))));
            return stores;
        } catch (KafkaException ex) {
            return Map.of();
        }
    }

    /** Kafka's state of each named pipeline. */
    public Map<String, String> pipelines() {
        Map<String, String> states = new TreeMap<>();
        streams.forEach(
                (name, client) -> states.put(name, Text.dashed(client.state().name())));
        states.remove(PlannedStep.DEFAULT_PIPELINE);
        return states;
    }

    /** What has been stuck for longer than the limit, or null. */
    public @Nullable String stall() {
        return stall;
    }

    /** Takes readiness down for a while, on behalf of a feature that has failed and will try again. */
    public void impairedFor(Duration time) {
        impaired = Deadline.after(time);
    }

    /** Boot reports an application as broken until it has started, which would have it killed during a long restore. */
    void starting() {
        withoutStreams = Condition.LOADING_TABLES;
        ApplicationAvailability current = availability.get();
        AvailabilityChangeEvent<LivenessState> last =
                current == null ? null : current.getLastChangeEvent(LivenessState.class);
        if (!relaunchKeepsFailing && (last == null || equals(last.getSource()))) {
            AvailabilityChangeEvent.publish(events, this, LivenessState.CORRECT);
        }
    }

    /** An instance that takes over has been ready, and stays so as in any rebalance. */
    void started(Map<String, KafkaStreams> started) {
        relaunchKeepsFailing = false;
        rebalanceTolerated = isStandingBy() ? Deadline.after(properties.rebalanceGrace()) : null;
        brokerAnswered();
        streams = started;
    }

    void standingBy(@Nullable String plainConsumer) {
        stranger = plainConsumer;
        relaunchKeepsFailing = false;
        brokerAnswered();
        withoutStreams = Condition.STANDBY;
        streams = Map.of();
    }

    void stopping() {
        withoutStreams = Condition.STOPPED;
        streams = Map.of();
    }

    void brokerAnswered() {
        silenceTolerated = Deadline.after(properties.brokerGrace());
    }

    boolean brokerAnswers() {
        return !silenceTolerated.hasPassed();
    }

    void setStall(@Nullable String stuck) {
        stall = stuck;
    }

    void relaunchKeepsFailing() {
        relaunchKeepsFailing = true;
    }

    /** Liveness comes back if a stall or a failing relaunch ends, unless something else has broken it since. */
    void publishLiveness() {
        ApplicationAvailability current = availability.get();
        AvailabilityChangeEvent<LivenessState> last =
                current == null ? null : current.getLastChangeEvent(LivenessState.class);
        Condition condition = condition();
        if (last != null && last.getState() != LivenessState.BROKEN && !condition.isAlive()) {
            LoggerFactory.getLogger(StreamsStatus.class)
                    .error(
                            "{}, so liveness is now broken. The cause is logged above; a restart goes on from the last commit.",
                            condition == Condition.STALLED ? stall + " is stuck" : "Streams has died");
            AvailabilityChangeEvent.publish(events, this, LivenessState.BROKEN);
        } else if (last != null
                && last.getState() == LivenessState.BROKEN
                && equals(last.getSource())
                && condition.isReady()) {
            AvailabilityChangeEvent.publish(events, this, LivenessState.CORRECT);
        }
    }

    /** The conditions that probes tell apart. */
    public enum Condition {
        /** Streams has never been asked to start. */
        IDLE,
        LOADING_TABLES,
        STARTING,
        /** Instances with another plan are running. */
        STANDBY,
        /** A plain consumer is in one of the groups. */
        GROUP_IN_USE,
        RUNNING,
        REBALANCING,
        BROKER_UNREACHABLE,
        IMPAIRED,
        STOPPED,
        STALLED,
        DEAD;

        public boolean isAlive() {
            return this != STALLED && this != DEAD;
        }

        public boolean isReady() {
            return this == IDLE || this == STANDBY || this == RUNNING;
        }
    }
}
