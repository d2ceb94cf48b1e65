package io.tributary.topology.internal.streams;

import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.function.Supplier;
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
    private volatile @Nullable KafkaStreams streams;
    private volatile Condition withoutStreams = Condition.IDLE;
    private volatile @Nullable Deadline rebalanceTolerated;
    private volatile Deadline silenceTolerated = Deadline.after(Duration.ZERO);

    private volatile @Nullable String stall;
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
        KafkaStreams current = streams;
        if (current == null) {
            return relaunchKeepsFailing ? Condition.DEAD : withoutStreams;
        }
        KafkaStreams.State state = current.state();
        if (state.hasStartedOrFinishedShuttingDown()) {
            return Condition.DEAD;
        }
        if (stall != null) {
            return Condition.STALLED;
        }
        if (state == KafkaStreams.State.RUNNING) {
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
        return state != KafkaStreams.State.RUNNING && tolerated.hasPassed() ? Condition.REBALANCING : Condition.RUNNING;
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

    void started(KafkaStreams started) {
        relaunchKeepsFailing = false;
        rebalanceTolerated = null;
        brokerAnswered();
        streams = started;
    }

    void stopping() {
        withoutStreams = Condition.STOPPED;
        streams = null;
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
                && condition == Condition.RUNNING) {
            AvailabilityChangeEvent.publish(events, this, LivenessState.CORRECT);
        }
    }

    /** The conditions that probes tell apart. */
    public enum Condition {
        /** Streams has never been asked to start. */
        IDLE,
        LOADING_TABLES,
        STARTING,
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
            return this == IDLE || this == RUNNING;
        }
    }
}
