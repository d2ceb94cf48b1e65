package io.tributary.topology.internal.streams;

import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.lifecycle.ShutdownBudget;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.TopologyDescription;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Starts and stops Streams with the features around it, and watches it in between. */
public final class StreamsLifecycle {

    private static final Logger log = LoggerFactory.getLogger(StreamsLifecycle.class);
    private static final Duration WATCH_INTERVAL = Duration.ofSeconds(1);
    private static final Duration WATCH_TIMEOUT = Duration.ofSeconds(2);

    private final List<StreamsFeature> features;
    private final StartupChecks checks;
    private final StreamsStatus status;
    private final ShutdownBudget budget;
    private volatile @Nullable Running running;
    private @Nullable LocalState openState;
    private volatile boolean restartDue;

    public StreamsLifecycle(
            List<StreamsFeature> features, StartupChecks checks, StreamsStatus status, ShutdownBudget budget) {
        this.features = features;
        this.checks = checks;
        this.status = status;
        this.budget = budget;
    }

    boolean isStarted() {
        return running != null;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    synchronized void start(StreamsFactory factory) {
        if (running != null) {
            return;
        }
        Cluster cluster = checks.connect();
        try {
            startStreams(factory, cluster);
        } catch (RuntimeException | Error ex) {
            cluster.close();
            throw ex;
        }
        ThreadPoolTaskScheduler watch = new ThreadPoolTaskScheduler();
        watch.setThreadNamePrefix("tributary-watch-");
        watch.setDaemon(true);
        watch.initialize();
        running = new Running(cluster, watch);
        watch.scheduleWithFixedDelay(
                () -> watch(factory, cluster), Instant.now().plus(WATCH_INTERVAL), WATCH_INTERVAL);
    }

    synchronized void stop(StreamsFactory factory) {
        Running stopping = running;
        if (stopping != null) {
            stopping.watch().shutdown();
            running = null;
            stopStreams(factory);
            stopping.cluster().close();
        }
    }

    private void startStreams(StreamsFactory factory, Cluster cluster) {
        budget.renew();
        status.starting();
        try {
            StartContext start = checks.run(cluster, factory.describe());
            features.forEach(feature -> feature.beforeStart(start));
            start.state().markOpen(start.exactlyOnce());
            status.started(factory.startStreams());
            openState = start.state();
            restartDue = false;
        } catch (RuntimeException | Error ex) {
            stopStreams(factory);
            throw ex;
        }
    }

    private void stopStreams(StreamsFactory factory) {
        budget.deadline(); // starts the clock that all stages of the shutdown share
        status.stopping();
        boolean clean = factory.stopStreams();
        features.forEach(StreamsFeature::afterStop);
        if (openState != null && clean) {
            openState.markClosed();
        }
        openState = null;
    }

    private void watch(StreamsFactory factory, Cluster cluster) {
        try {
            Cluster brief = cluster.within(WATCH_TIMEOUT);
            brief.await(cluster.admin()
                    .describeCluster(new DescribeClusterOptions().timeoutMs((int) WATCH_TIMEOUT.toMillis()))
                    .nodes());
            status.brokerAnswered();
            features.stream()
                    .map(feature -> feature.restartReason(brief))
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
            restart(factory, cluster);
        }
        status.publishDeath();
    }

    private synchronized void restart(StreamsFactory factory, Cluster cluster) {
        // A stop that took the lock first has interrupted this thread, and Streams must stay stopped.
        if (!Thread.currentThread().isInterrupted()) {
            stopStreams(factory);
            startStreams(factory, cluster);
        }
    }

    /** What exists from a start until the stop, through any restarts of Streams in between. */
    private record Running(Cluster cluster, ThreadPoolTaskScheduler watch) {}

    /** Spring Kafka's own start and stop. */
    interface StreamsFactory {

        TopologyDescription describe();

        KafkaStreams startStreams();

        /** Whether Streams closed its stores in time. */
        boolean stopStreams();
    }
}
