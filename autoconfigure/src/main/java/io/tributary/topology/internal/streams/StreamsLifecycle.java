package io.tributary.topology.internal.streams;

import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.internal.lifecycle.ShutdownBudget;
import io.tributary.topology.internal.pacing.StreamThreads;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.KafkaClientSupplier;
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
    private static final int TOLERATED_FAILURES = 3;
    private static final Duration WATCH_TIMEOUT = Duration.ofSeconds(2);

    private final List<StreamsFeature> features;
    private final StartupChecks checks;
    private final StreamsStatus status;
    private final ShutdownBudget budget;
    private final StreamThreads threads;
    private final StallWatch stalls;
    private volatile @Nullable Running running;
    private @Nullable LocalState openState;
    private volatile boolean restartDue;
    private int failedRestarts;

    public StreamsLifecycle(
            List<StreamsFeature> features,
            StartupChecks checks,
            StreamsStatus status,
            ShutdownBudget budget,
            StreamThreads threads,
            StallWatch stalls) {
        this.threads = threads;
        this.stalls = stalls;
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
        watch.setPoolSize(2);
        watch.initialize();
        running = new Running(cluster, watch);
        watch.scheduleWithFixedDelay(
                () -> watch(factory, cluster), Instant.now().plus(WATCH_INTERVAL), WATCH_INTERVAL);
        watch.scheduleWithFixedDelay(
                () -> {
                    stalls.sample();
                    status.publishLiveness();
                },
                StallWatch.INTERVAL);
    }

    void stop(StreamsFactory factory) {
        Running stopping = running;
        if (stopping != null) {
            stopping.watch().shutdown(); // interrupts a restart, which has the lock for as long as tables are loading
            synchronized (this) {
                running = null;
                stopStreams(factory);
                stopping.cluster().close();
            }
        }
    }

    private void startStreams(StreamsFactory factory, Cluster cluster) {
        budget.renew();
        status.starting();
        threads.resume();
        try {
            StartContext start = checks.run(cluster, factory.describe());
            features.forEach(feature -> feature.beforeStart(start));
            start.state().markOpen(start.exactlyOnce());
            status.started(factory.startStreams(this::decorate));
            openState = start.state();
            restartDue = false;
        } catch (RuntimeException | Error ex) {
            stopStreams(factory);
            throw ex;
        }
    }

    private KafkaClientSupplier decorate(KafkaClientSupplier plain) {
        KafkaClientSupplier clients = threads.pacing(plain);
        for (StreamsFeature feature : features) {
            clients = feature.decorate(clients);
        }
        return clients;
    }

    private void stopStreams(StreamsFactory factory) {
        Deadline deadline = budget.deadline(); // starts the clock that all stages of the shutdown share
        status.stopping();
        threads.drain(Deadline.after(deadline.remaining().dividedBy(2)));
        boolean clean = factory.stopStreams(deadline.remaining());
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
    }

    private synchronized void restart(StreamsFactory factory, Cluster cluster) {
        // A stop that took the lock first has interrupted this thread, and Streams must stay stopped.
        if (!Thread.currentThread().isInterrupted()) {
            stopStreams(factory);
            try {
                startStreams(factory, cluster);
                failedRestarts = 0;
            } catch (RuntimeException ex) {
                if (!Thread.currentThread().isInterrupted()) {
                    log.error("Streams could not be restarted, and will be tried again", ex);
                }
                if (++failedRestarts >= TOLERATED_FAILURES) {
                    status.relaunchKeepsFailing();
                }
            }
        }
    }

    /** What exists from a start until the stop, through any restarts of Streams in between. */
    private record Running(Cluster cluster, ThreadPoolTaskScheduler watch) {}

    /** Spring Kafka's own start and stop. */
    interface StreamsFactory {

        TopologyDescription describe();

        KafkaStreams startStreams(UnaryOperator<KafkaClientSupplier> decorate);

        /** Whether Streams closed its stores in time. */
        boolean stopStreams(Duration timeLeft);
    }
}
