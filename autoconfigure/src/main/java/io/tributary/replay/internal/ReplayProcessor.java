package io.tributary.replay.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.SparingLog;
import io.tributary.internal.Text;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.ExpiringStore;
import io.tributary.runtime.internal.ThreadState;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.StepRecord;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Takes the first request for each letter: it closes the letter and gives its record to the steps, in one transaction. The request
 * may come from an instance with other steps, so one that these could not take is refused, and its letter stays open.
 */
final class ReplayProcessor extends ContextualProcessor<byte[], byte[], byte[], Object> {
    /** Longer than a request is kept. After that, a caller finds the letter closed, and makes no request. */
    static final Duration CLAIMS_KEPT = Duration.ofDays(14);

    private static final SparingLog log = new SparingLog(ReplayProcessor.class);
    private static final StoredFormat CLAIM = new StoredFormat("claim on a dead letter", 1);

    private final LoggedStore store;
    private final RowWatches watches;
    private final String closings;
    private final String steps;
    private final Supplier<ThreadState> enterThread;
    private final Function<SourceRecord, @Nullable String> obstacles;
    private @Nullable ExpiringStore claims;
    private Runnable commitSoon = () -> {};

    ReplayProcessor(
            LoggedStore store,
            RowWatches watches,
            String closings,
            String steps,
            Supplier<ThreadState> enterThread,
            Function<SourceRecord, @Nullable String> obstacles) {
        this.store = store;
        this.watches = watches;
        this.closings = closings;
        this.steps = steps;
        this.enterThread = enterThread;
        this.obstacles = obstacles;
    }

    @Override
    public void init(ProcessorContext<byte[], Object> context) {
        super.init(context);
        watches.forget(context.taskId().partition());
        ThreadState thread = enterThread.get();
        commitSoon = () -> thread.pace().commitSoon(context::commit);
        claims = new ExpiringStore(context, thread, store, CLAIM, CLAIMS_KEPT);
    }

    @Override
    public void close() {
        if (claims != null) {
            claims.close();
        }
    }

    @Override
    public void process(Record<byte[], byte[]> request) {
        Closing closing;
        SourceRecord source;
        boolean mustBeCurrent;
        try {
            FrameReader frame = Closing.reader(request.value());
            closing = Closing.readFrom(frame);
            source = SourceRecord.readFrom(frame);
            requireNonNull(source.replay());
            mustBeCurrent = frame.hasMore() && frame.int32() == 1;
        } catch (RuntimeException ex) {
            log.warn(
                    "unreadable",
                    () -> "A record for '" + store.name() + "' is not a request for a replay, and is ignored: "
                            + Text.cause(ex));
            return;
        }
        ExpiringStore claimed = requireNonNull(claims);
        if (claimed.get(closing.key()) != null) {
            return;
        }
        String obstacle = obstacles.apply(source);
        if (obstacle != null) {
            log.warn(
                    "refused",
                    () -> "The dead letter " + closing.letter() + " is not replayed, and stays open: on this instance, "
                            + obstacle);
            refuse(closing, obstacle);
            return;
        }
        if (mustBeCurrent && !watches.confirm(context().taskId().partition(), source.key(), closing)) {
            refuse(closing, Closing.ASK_AGAIN);
            return;
        }
        claimed.put(closing.key(), claimed.newEntry().toBytes());
        context()
                .forward(
                        new Record<>(source.key(), StepRecord.of(source), source.timestamp(), source.headers()), steps);
        note(closing, closing.write());
    }

    private void refuse(Closing closing, String why) {
        Closing refusal = new Closing(Closing.refusals(closing.topicId()), closing.letter(), closing.request());
        note(refusal, refusal.write().text(why));
        commitSoon.run();
    }

    private void note(Closing closing, FrameWriter value) {
        context().forward(new Record<>(closing.key(), value.toBytes(), context().currentSystemTimeMs()), closings);
    }
}
