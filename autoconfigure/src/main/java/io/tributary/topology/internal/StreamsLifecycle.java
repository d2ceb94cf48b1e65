package io.tributary.topology.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Cluster;
import io.tributary.internal.Daemons;
import io.tributary.internal.ShutdownBudget;
import io.tributary.internal.TopicUse;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.TopologyDescription;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and stops Streams with the features around it, and watches it in between. */
public final class StreamsLifecycle {

    private static final Logger log = LoggerFactory.getLogger(StreamsLifecycle.class);
    private static final Duration WATCH_PAUSE = Duration.ofSeconds(1);
    private static final Duration WATCH_PATIENCE = Duration.ofSeconds(2);

    private final List<StreamsFeature> features;
    private final Preflight preflight;
    private final StreamsStatus status;
    private final ShutdownBudget budget;
    private volatile @Nullable ExecutorService watch;
    private @Nullable Launch launch;
    private volatile boolean restartDue;

    public StreamsLifecycle(
            List<StreamsFeature> features, Preflight preflight, StreamsStatus status, ShutdownBudget budget) {
        this.features = features;
        this.preflight = preflight;
        this.status = status;
        this.budget = budget;
    }

    List<StreamsFeature> features() {
        return features;
    }

    public List<TopicUse> topics() {
        return features.stream().flatMap(feature -> feature.topics().stream()).toList();
    }

    boolean isStarted() {
        return watch != null;
    }

    synchronized void start(Engine engine) {
        if (watch != null) {
            return;
        }
        Cluster cluster = preflight.connect();
        try {
            preflight.runtime().connected(cluster);
            launch(engine, cluster);
        } catch (RuntimeException | Error ex) {
            disconnect();
            throw ex;
        }
        watch = Daemons.repeat("watch", WATCH_PAUSE, () -> watch(engine, cluster));
    }

    synchronized void stop(Engine engine) {
        if (watch != null) {
            requireNonNull(watch).shutdownNow();
            watch = null;
            halt(engine);
            disconnect();
        }
    }

    private void launch(Engine engine, Cluster cluster) {
        budget.renew();
        status.starting();
        try {
            Launch prepared = preflight.run(cluster, topics(), engine.describe());
            features.forEach(feature -> feature.beforeStart(prepared));
            prepared.state().markOpen(preflight.runtime().isExactlyOnce());
            status.started(engine.startStreams());
            launch = prepared;
            restartDue = false;
        } catch (RuntimeException | Error ex) {
            halt(engine);
            throw ex;
        }
    }

    private void halt(Engine engine) {
        budget.deadline();
        status.stopping();
        boolean clean = engine.stopStreams();
        features.forEach(StreamsFeature::afterStop);
        if (launch != null && clean) {
            launch.state().markClosed();
        }
        launch = null;
    }

    private void disconnect() {
        requireNonNull(preflight.runtime().cluster()).close();
        preflight.runtime().connected(null);
    }

    private void watch(Engine engine, Cluster cluster) {
        try {
            Cluster impatient = cluster.within(WATCH_PATIENCE);
            impatient.await(cluster.admin()
                    .describeCluster(new DescribeClusterOptions().timeoutMs((int) WATCH_PATIENCE.toMillis()))
                    .nodes());
            status.brokerAnswered();
            features.stream()
                    .map(feature -> feature.restartReason(impatient))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .ifPresent(reason -> {
                        log.warn("Restarting Streams, as {}.", reason);
                        restartDue = true;
                    });
        } catch (KafkaException ex) {
            log.debug("The broker did not answer", ex);
        }
        if (restartDue) {
            restart(engine, cluster);
        }
        status.publishDeath();
    }

    private synchronized void restart(Engine engine, Cluster cluster) {
        if (!Thread.currentThread().isInterrupted()) { // by a stop that came first
            halt(engine);
            launch(engine, cluster);
        }
    }

    /** Spring Kafka's own start and stop. */
    interface Engine {

        TopologyDescription describe();

        KafkaStreams startStreams();

        /** Whether Streams closed its stores in time. */
        boolean stopStreams();
    }
}
