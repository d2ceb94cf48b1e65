package io.tributary.streams.internal;

import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.internal.lifecycle.ShutdownBudget;
import io.tributary.kafka.internal.TolerantAdmins;
import io.tributary.kafka.internal.TolerantProducers;
import io.tributary.runtime.internal.StepThreads;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.KafkaStreams;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Starts and stops the pipelines with the features around them, and watches them in between. */
public final class StreamsLifecycle {
    private static final Logger log = LoggerFactory.getLogger(StreamsLifecycle.class);
    private static final Duration WATCH_INTERVAL = Duration.ofSeconds(1);
    private static final Duration MEMORY_INTERVAL = Duration.ofSeconds(5);
    private static final int TOLERATED_FAILURES = 3;
    private static final Duration WATCH_TIMEOUT = Duration.ofSeconds(2);

    private final List<StreamsFeature> features;
    private final StartupChecks checks;
    private final StreamsStatus status;
    private final ShutdownBudget budget;
    private final StepThreads threads;
    private final StallWatch stalls;
    private volatile @Nullable Running running;
    private volatile @Nullable StartContext started;
    private volatile boolean restartDue;
    private int failedRestarts;

    public StreamsLifecycle(
            List<StreamsFeature> features,
            StartupChecks checks,
            StreamsStatus status,
            ShutdownBudget budget,
            StepThreads threads,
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
    synchronized void start(List<Pipeline> pipelines) {
        if (running != null) {
            return;
        }
        Running run = new Running(pipelines, checks.connect(), new ThreadPoolTaskScheduler(), new KeepAlive());
        try {
            launch(run);
        } catch (RuntimeException | Error ex) {
            run.connection().close();
            throw ex;
        }
        ThreadPoolTaskScheduler watch = run.watch();
        watch.setThreadNamePrefix("tributary-watch-");
        watch.setDaemon(true);
        watch.setPoolSize(4);
        watch.initialize();
        running = run;
        run.keepAlive().hold(status);
        watch.scheduleWithFixedDelay(() -> watchBroker(run), Instant.now().plus(WATCH_INTERVAL), WATCH_INTERVAL);
        watch.scheduleWithFixedDelay(checks.memory()::refresh, Instant.now().plus(MEMORY_INTERVAL), MEMORY_INTERVAL);
        watch.scheduleWithFixedDelay(() -> act(run), Instant.now().plus(WATCH_INTERVAL), WATCH_INTERVAL);
        watch.scheduleWithFixedDelay(
                () -> {
                    stalls.sample(features.stream()
                            .flatMap(feature -> feature.activities().stream())
                            .toList());
                    status.publishLiveness();
                },
                StallWatch.INTERVAL);
    }

    void stop() {
        Running run = running;
        if (run != null) {
            run.watch().shutdown(); // interrupts a restart, which has the lock for as long as tables are loading
            synchronized (this) {
                running = null;
                try {
                    shutDown(run);
                    run.connection().close();
                } finally {
                    run.keepAlive().release();
                }
            }
        }
    }

    private void launch(Running run) {
        budget.renew();
        status.starting();
        try {
            StartContext start = checks.run(run.connection(), run.pipelines());
            features.forEach(feature -> feature.beforeStart(start));
            started = start;
            if (start.deployment().takeOver()) {
                startPipelines(run, start);
            } else {
                standBy(start);
            }
            restartDue = false;
        } catch (RuntimeException | Error ex) {
            shutDown(run);
            throw ex;
        }
    }

    private void startPipelines(Running run, StartContext start) {
        start.tasks().values().forEach(tasks -> tasks.discardStale(start.cluster()));
        threads.resume();
        start.state().markOpen(start.exactlyOnce());
        Map<String, KafkaStreams> clients = new TreeMap<>();
        run.pipelines()
                .forEach(pipeline -> clients.put(pipeline.name(), pipeline.start(plain -> decorate(plain, start))));
        status.started(clients);
    }

    private void standBy(StartContext start) {
        String stranger = start.deployment().stranger();
        if (stranger != null) {
            log.error(
                    "Streams cannot start, as {}. Give that consumer a group.id of its own. Streams starts when it has left.",
                    stranger);
        } else {
            log.warn(
                    "Standing by, as instances with another plan than {} or with outdated state are running. This one serves tables and sends commands, and takes over when they have left.",
                    start.deployment().fingerprint());
        }
        status.standingBy(stranger);
    }

    private KafkaClientSupplier decorate(KafkaClientSupplier plain, StartContext start) {
        KafkaClientSupplier clients = threads.pacing(start.deployment()
                .marking(new TolerantProducers(
                        new TolerantAdmins(plain), checks.configs().main().applicationId(), checks.limits())));
        for (StreamsFeature feature : features) {
            clients = feature.decorate(clients);
        }
        return clients;
    }

    private void shutDown(Running run) {
        StartContext start = started;
        boolean wasRunning = status.hasPipelines() && status.brokerAnswers();
        status.stopping();
        stopPipelines(run);
        if (start != null && wasRunning) {
            noteStop(start);
        }
        started = null;
        features.forEach(StreamsFeature::afterStop);
    }

    private static void noteStop(StartContext start) {
        try {
            start.deployment().stopped(WATCH_TIMEOUT);
            start.tasks().values().forEach(tasks -> tasks.follow(start.cluster().within(WATCH_TIMEOUT), false));
        } catch (KafkaException ex) {
            log.info("Could not note where the pipelines have stopped: {}", Text.cause(ex));
        }
    }

    private void stopPipelines(Running run) {
        Deadline deadline = budget.deadline(); // starts the clock that all stages of the shutdown share
        threads.drain(Deadline.after(deadline.remaining().dividedBy(2)));
        StartContext start = started;
        for (Pipeline pipeline : run.pipelines()) {
            if (pipeline.stop(deadline.remaining())
                    && start != null
                    && pipeline.name().isEmpty()) {
                start.state().markClosed();
            }
        }
    }

    private void watchBroker(Running run) {
        try {
            Cluster brief = run.connection().cluster().within(WATCH_TIMEOUT);
            brief.await(brief.admin()
                    .describeCluster(new DescribeClusterOptions().timeoutMs((int) WATCH_TIMEOUT.toMillis()))
                    .nodes());
            status.brokerAnswered();
            StartContext start = started;
            features.stream()
                    .filter(feature -> start != null && !restartDue)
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
    }

    private synchronized void act(Running run) {
        // A stop that took the lock first has interrupted this thread, and Streams must stay stopped.
        if (Thread.currentThread().isInterrupted()) {
            return;
        }
        try {
            StartContext start = started;
            if (restartDue || start == null) {
                shutDown(run);
                launch(run);
            } else if (status.brokerAnswers()) {
                followOtherPlans(run, start);
                followState(start);
            }
            failedRestarts = 0;
        } catch (RuntimeException ex) {
            if (!Thread.currentThread().isInterrupted()) {
                log.error("Streams could not be restarted, and will be tried again", ex);
            }
            restartDue = true;
            if (++failedRestarts >= TOLERATED_FAILURES) {
                status.relaunchKeepsFailing();
            }
        }
    }

    private void followOtherPlans(Running run, StartContext start) {
        boolean wasStandingBy = status.isStandingBy();
        try {
            if (!(wasStandingBy
                    ? start.deployment().takeOver()
                    : start.deployment().mustYield())) {
                if (wasStandingBy
                        && !Objects.equals(status.stranger(), start.deployment().stranger())) {
                    standBy(start);
                }
                return;
            }
        } catch (KafkaException ex) {
            log.debug("The broker did not describe the groups", ex);
            return;
        }
        if (wasStandingBy) {
            log.info("Taking over, as the instances with another plan have left.");
            startPipelines(run, start);
        } else {
            standBy(start);
            stopPipelines(run);
            budget.renew();
        }
    }

    private void followState(StartContext start) {
        if (!status.hasPipelines()) {
            return;
        }
        try {
            String lost = start.deployment().follow();
            if (lost != null) {
                log.warn("Restarting Streams, as the topic '{}' has been deleted.", lost);
                restartDue = true;
            } else {
                start.tasks().forEach((pipeline, tasks) -> tasks.follow(start.cluster(), status.isRunning(pipeline)));
            }
        } catch (KafkaException ex) {
            log.debug("The broker did not describe the state", ex);
        }
    }

    /** What exists from a start until the stop, through any restarts of Streams in between. */
    private record Running(
            List<Pipeline> pipelines, Connection connection, ThreadPoolTaskScheduler watch, KeepAlive keepAlive) {}
}
