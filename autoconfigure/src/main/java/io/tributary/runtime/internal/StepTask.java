package io.tributary.runtime.internal;

import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.Replay;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.hook.internal.TaskBeans;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.plan.internal.Flow;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.StepSpec;
import io.tributary.plan.internal.config.PacedCommits;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.StepCodecs;
import io.tributary.runtime.internal.records.StepRecord;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** One step in one stream task, as its logic sees it: its beans, its clock and timers, and the ways in which a record can end. */
public final class StepTask {

    private final ProcessorDefinition definition;
    private final ProcessorContext<byte[], Object> context;
    private final TaskBeans beans;
    private final ThreadState thread;
    private final ReplayRoutes replays;
    private final StepTracing tracing;
    private final StepFailures failures;
    private final List<Holder> holdersOfTask;
    private final @Nullable Runnable commit;
    private @Nullable Object bean;

    StepTask(
            ProcessorDefinition definition,
            ProcessorContext<byte[], Object> context,
            StepRuntime runtime,
            StepTracing tracing,
            StepFailures failures) {
        this.definition = definition;
        this.context = context;
        this.beans = runtime.hooks().open(definition.name(), context.taskId());
        this.thread = runtime.threads().current();
        this.replays = runtime.replays();
        this.tracing = tracing;
        this.failures = failures;
        Runnable request = context::commit;
        Commits commits = thread.pace().commits;
        this.commit = PacedCommits.areOn(context.appConfigs()) ? request : null;
        beans.onClose(() -> commits.withdraw(request));
        this.holdersOfTask = holdersOf(definition.inputs().get(0));
    }

    private List<Holder> holdersOf(String topic) {
        return thread.holdersOf(new TopicPartition(topic, context.taskId().partition()));
    }

    /** This task's instance of the step's own bean. */
    public Object bean() {
        bean = bean != null ? bean : bean(spec().name());
        return bean;
    }

    /** Ask once for each task, as each answer for a prototype is a new instance. */
    public Object bean(String name) {
        return beans.get(name);
    }

    public StepSpec spec() {
        return definition.step().spec();
    }

    public Flow flow() {
        return definition.flow();
    }

    public StepCodecs codecs() {
        return definition.codecs();
    }

    public StepFailures failures() {
        return failures;
    }

    public StepStats stats() {
        return definition.stats();
    }

    public Followers followers() {
        return definition.followers();
    }

    public ThreadState thread() {
        return thread;
    }

    public ProcessorContext<byte[], Object> context() {
        return context;
    }

    public long now() {
        return thread.clock().now(context);
    }

    /** Runs when the task closes, before its beans are cleaned up, even if Kafka fails to close it. */
    public void onClose(Runnable action) {
        beans.onClose(action);
    }

    /** A timer that is stopped for now. The work may call the step's beans, and forward records. */
    public Timer newTimer(Function<Deadline, @Nullable Duration> work) {
        Timer timer = thread.newTimer(context, slice -> {
            try {
                worked();
                beans.enter();
                return work.apply(slice);
            } catch (RuntimeException ex) {
                throw failures.fatal(ex);
            } finally {
                thread.setWork(null);
                beans.leave();
            }
        });
        onClose(timer::stop);
        return timer;
    }

    /** Whether a timer may give more results: not while Streams is about to stop, or a later step is full. */
    public boolean mayRelease() {
        return !thread.isDraining()
                && holdersOfTask.stream().noneMatch(later -> later.follows(definition.step()) && later.isFull());
    }

    /** Whether Streams is about to stop, so that nothing new may begin. */
    public boolean isStopping() {
        return thread.isDraining();
    }

    /** Whether this step and the later ones have room to spare, so that work from a timer leaves some for the source. */
    public boolean hasSpareRoom() {
        for (Holder holder : holdersOfTask) {
            if (holder.isHalfFull() && (holder.isOf(step()) || holder.follows(step()))) {
                return false;
            }
        }
        return true;
    }

    /** Whether this step holds a record with that key. */
    public boolean holds(byte[] key) {
        for (Holder holder : holdersOfTask) {
            if (holder.holds(key) && holder.isOf(step())) {
                return true;
            }
        }
        return false;
    }

    /** For a record that a timer's work gives to its own step. */
    public void takeIn(StepRecord record) {
        thread.setWork(newWork(record.source(), null));
        stats().events().add(StepStats.Event.IN);
    }

    /** Makes one attempt from a timer's work, for a step that calls its bean on this thread. Returns how it has failed, or null. */
    public @Nullable RecordFailure attempt(StepLogic logic, StepRecord record) {
        thread.setWork(newWork(record.source(), null));
        return new Attempts(this, logic, true).make(logic, record) instanceof Outcome.Failed failed
                ? failed.failure()
                : null;
    }

    /** Gives a result to the following steps. */
    public void forward(StepRecord result) {
        if (replayRole(result) == ReplayRoutes.Role.NONE) {
            deadLetter(result, ReplayRoutes.deadEnd());
        } else {
            followers().forward(result, context);
        }
    }

    /** Tells the following steps that take an {@link Optional} of a record that has no result, and returns whether any took it. */
    public boolean forwardEmpty(StepRecord filtered) {
        return followers()
                .forwardEmpty(
                        filtered,
                        context,
                        next -> replays.roleOf(next, filtered.source().replay()) != ReplayRoutes.Role.NONE);
    }

    public void forwardDelete(StepRecord delete) {
        followers().forwardDelete(delete, context);
    }

    /** Whether the step only rebuilds the input of a later one for a replay, and so must write nothing. */
    public boolean isRebuilding(StepRecord record) {
        return replayRole(record) != ReplayRoutes.Role.RUN;
    }

    public void send(CheckedRecord checked) {
        context.forward(checked.record(), checked.sink().node());
    }

    /** Counts a record that has ended well. */
    public void passed() {
        stats().events().add(StepStats.Event.OUT);
    }

    public void drop(DropReason reason) {
        stats().drops().add(reason);
    }

    public void deadLetter(StepRecord record, RecordFailure failure) {
        Replay rebuilt = isRebuilding(record) ? record.source().replay() : null;
        // The letter stays that of the later step, or its next replay would write this step's results a second time.
        Record<byte[], Object> letter = rebuilt == null
                ? failures.deadLetter(spec().name(), record.source(), failure, now())
                : failures.deadLetter(
                        rebuilt.step(),
                        record.source().with(rebuilt.wanted(), rebuilt),
                        failure.in(spec().name()),
                        now());
        stats().deadLetters().add(failure.reason());
        stats().incidents().failed(failure);
        context.forward(letter, definition.deadLetters());
    }

    /** Where Streams' own interval has been lengthened, a task must ask for the commit of its work. */
    void worked() {
        if (commit != null) {
            thread.pace().commits.inTime(commit);
        }
    }

    ReplayRoutes.Role replayRole(StepRecord record) {
        return replays.roleOf(definition.step(), record.source().replay());
    }

    Work newWork(SourceRecord source, @Nullable Work outer) {
        return new Work(spec().name(), source, failures.overlong(), outer);
    }

    PlannedStep step() {
        return definition.step();
    }

    TaskBeans beans() {
        return beans;
    }

    StepTracing tracing() {
        return tracing;
    }

    /** While the holder is full, none of the task's topics gives records. */
    void enlist(Holder holder) {
        for (String topic : definition.inputs()) {
            holdersOf(topic).add(holder);
            onClose(() -> holdersOf(topic).remove(holder));
        }
    }
}
