package io.tributary.streams.internal;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.lifecycle.Activity;
import io.tributary.runtime.internal.AsyncCall;
import io.tributary.runtime.internal.OverlongRecords;
import io.tributary.runtime.internal.StepThreads;
import io.tributary.runtime.internal.ThreadState;
import io.tributary.runtime.internal.Work;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices stream threads, calls and tables that are stuck. It only samples, so that a record costs no look at the clock. */
public final class StallWatch {

    static final Duration INTERVAL = Duration.ofMillis(250);

    private static final Logger log = LoggerFactory.getLogger(StallWatch.class);
    private static final Duration REPORTED_AFTER = Duration.ofSeconds(30);

    private final StepThreads threads;

    private final StreamsStatus status;
    private final Duration limit;
    private final Duration reportedAfter;

    private Map<ThreadState, Sighting> sightings = Map.of();

    /** The same, by the record that has been split into the one that a thread is on. */
    private Map<ThreadState, Sighting> sightingsOfWholes = Map.of();

    private boolean hasReportedCall;
    private Set<String> reported = Set.of();

    public StallWatch(StepThreads threads, StreamsStatus status, Duration limit) {
        this.threads = threads;

        this.status = status;
        this.limit = limit;

        this.reportedAfter = limit.compareTo(REPORTED_AFTER) < 0 ? limit : REPORTED_AFTER;
    }

    synchronized void sample(List<Activity> ofFeatures) {
        List<String> stalls = new ArrayList<>();
        Map<ThreadState, Sighting> now = new HashMap<>();
        Map<ThreadState, Sighting> wholes = new HashMap<>();
        for (ThreadState thread : threads.alive()) {
            Work work = thread.work();
            long round = thread.pace().round();
            // Without a broker, Kafka's own calls block, and a restart would not help.
            if (work != null || (round >= 0 && status.brokerAnswers())) {
                Sighting sighting =
                        new Sighting(round, work == null ? null : work.source(), 0).after(sightings.get(thread));
                now.put(thread, sighting);
                judge(thread, work, sighting, stalls);
                if (work != null) {
                    Sighting whole =
                            new Sighting(round, work.outermost().source(), 0).after(sightingsOfWholes.get(thread));
                    wholes.put(thread, whole);
                    noteOverrun(2 * sighting.samples() > whole.samples() ? work : work.outermost(), whole);
                }
            }
        }
        sightings = now;
        sightingsOfWholes = wholes;
        sampleCalls(stalls);
        stalls.addAll(stuck(ofFeatures));
        status.setStall(stalls.isEmpty() ? null : stalls.get(0));
    }

    /** Logs each activity once when it has lasted long, and returns those that have reached the limit. */
    public synchronized List<String> stuck(List<Activity> activities) {
        List<Activity> slow = activities.stream()
                .filter(one -> one.duration().compareTo(reportedAfter) >= 0)
                .toList();
        slow.stream()
                .filter(one -> !reported.contains(one.what()))
                .forEach(one -> report(one.what(), one.duration(), one.thread()));
        reported = slow.stream().map(Activity::what).collect(Collectors.toSet());
        return slow.stream()
                .filter(one -> one.duration().compareTo(limit) >= 0)
                .map(Activity::what)
                .toList();
    }

    private void judge(ThreadState thread, @Nullable Work work, Sighting sighting, List<String> stalls) {
        String what = work != null
                ? work.toString()
                : "The stream thread " + thread.thread().getName() + ", outside any step,";

        if (sighting.justReached(reportedAfter)) {
            report(what, sighting.duration(), thread.thread());
        }
        if (sighting.duration().compareTo(limit) >= 0) {
            stalls.add(what);
        }
    }

    /** A transaction began a little before the record did. */
    private static void noteOverrun(Work culprit, Sighting sighting) {
        OverlongRecords overlong = culprit.overlong();
        if (overlong != null
                && sighting.justReached(overlong.limit().multipliedBy(8).dividedBy(10))) {
            overlong.add(culprit.source());
        }
    }

    private void sampleCalls(List<String> stalls) {
        boolean anySlow = false;
        for (AsyncCall call : threads.runningCalls()) {
            Duration running = call.runningFor();
            if (running.compareTo(reportedAfter) >= 0) {
                // A service that hangs has every call stuck in the same place, so one stack will do.
                if (!anySlow && !hasReportedCall) {
                    report(call.work().toString(), running, call.thread());
                }
                anySlow = true;
            }
            if (running.compareTo(limit) >= 0 && !call.isAbandoned()) {
                stalls.add(call.work().toString());
            }
        }
        hasReportedCall = anySlow;
    }

    private void report(String what, Duration time, @Nullable Thread thread) {
        String where = thread == null
                ? "It waits for the future that it returned."
                : "It is at:"
                        + Stream.of(thread.getStackTrace())
                                .map(frame -> "\n\tat " + frame)
                                .collect(Collectors.joining());
        log.warn(
                "{} has been stuck for {} s. Liveness fails at tributary.health.stall-limit, {} s. {}",
                what,
                time.toSeconds(),
                limit.toSeconds(),
                where);
    }

    /** Time is counted in samples, so that a pause of the whole process is not held against a record. */
    private record Sighting(long round, @Nullable SourceRecord source, long samples) {

        @SuppressWarnings("ReferenceEquality")
        Sighting after(@Nullable Sighting before) {
            return before != null && before.round == round && before.source == source
                    ? new Sighting(round, source, before.samples + 1)
                    : this;
        }

        Duration duration() {
            return INTERVAL.multipliedBy(samples);
        }

        boolean justReached(Duration time) {
            return duration().compareTo(time) >= 0 && duration().minus(INTERVAL).compareTo(time) < 0;
        }
    }
}
