package io.tributary.streams.internal;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.runtime.internal.Attempt;
import io.tributary.runtime.internal.CallExecutors;
import io.tributary.runtime.internal.StreamThreads;
import io.tributary.runtime.internal.ThreadState;
import io.tributary.runtime.internal.Work;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices stream threads and calls that are stuck. It only samples, so that a record costs no look at the clock. */
public final class StallWatch {

    static final Duration INTERVAL = Duration.ofMillis(250);

    private static final Logger log = LoggerFactory.getLogger(StallWatch.class);
    private static final Duration REPORTED_AFTER = Duration.ofSeconds(30);

    private final StreamThreads threads;
    private final CallExecutors executors;
    private final StreamsStatus status;
    private final Duration limit;
    private final Duration reportedAfter;

    private Map<ThreadState, Sighting> sightings = Map.of();
    private boolean hasReportedCall;

    public StallWatch(StreamThreads threads, CallExecutors executors, StreamsStatus status, Duration limit) {
        this.threads = threads;
        this.executors = executors;
        this.status = status;
        this.limit = limit;

        this.reportedAfter = limit.compareTo(REPORTED_AFTER) < 0 ? limit : REPORTED_AFTER;
    }

    synchronized void sample() {
        List<String> stalls = new ArrayList<>();
        Map<ThreadState, Sighting> now = new HashMap<>();
        for (ThreadState thread : threads.alive()) {
            Work work = thread.work();
            // Without a broker, Kafka's own calls block, and a restart would not help.
            if (work != null || (thread.round() >= 0 && status.brokerAnswers())) {
                Sighting sighting = new Sighting(thread.round(), work == null ? null : work.source(), 0)
                        .after(sightings.get(thread));
                now.put(thread, sighting);
                judge(thread, work, sighting, stalls);
            }
        }
        sightings = now;
        sampleCalls(stalls);
        status.setStall(stalls.isEmpty() ? null : stalls.get(0));
    }

    private void judge(ThreadState thread, @Nullable Work work, Sighting sighting, List<String> stalls) {
        String what = work != null
                ? work.toString()
                : "The stream thread " + thread.thread().getName() + ", outside any step,";
        // A transaction began a little before the record did.
        if (work != null
                && sighting.justReached(work.overlong().limit().multipliedBy(8).dividedBy(10))) {
            work.overlong().add(work.source());
        }
        if (sighting.justReached(reportedAfter)) {
            report(what, sighting.duration(), thread.thread());
        }
        if (sighting.duration().compareTo(limit) >= 0) {
            stalls.add(what);
        }
    }

    private void sampleCalls(List<String> stalls) {
        boolean anySlow = false;
        for (Attempt call : executors.running()) {
            Duration running = call.runningFor();
            if (running.compareTo(reportedAfter) >= 0) {
                // A service that hangs has every call stuck in the same place, so one stack will do.
                if (!anySlow && !hasReportedCall) {
                    report(call.work().toString(), running, call.thread());
                }
                anySlow = true;
            }
            if (running.compareTo(limit) >= 0) {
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
