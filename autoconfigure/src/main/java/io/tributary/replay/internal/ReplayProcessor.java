package io.tributary.replay.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.SparingLog;
import io.tributary.internal.Text;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.records.ExpiringStore;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.StepRecord;
import java.time.Duration;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Takes the first request for each letter: it closes the letter and gives its record to the steps, in one transaction. */
final class ReplayProcessor extends ContextualProcessor<byte[], byte[], byte[], Object> {
    /** Longer than a request is kept. After that, a caller finds the letter closed, and makes no request. */
    static final Duration CLAIMS_KEPT = Duration.ofDays(14);

    private static final SparingLog log = new SparingLog(ReplayProcessor.class);
    private static final StoredFormat CLAIM = new StoredFormat("claim on a dead letter", 1);

    private final LoggedStore store;
    private final String closings;
    private final String steps;
    private final Runnable onInit;
    private @Nullable ExpiringStore claims;

    ReplayProcessor(LoggedStore store, String closings, String steps, Runnable onInit) {
        this.store = store;
        this.closings = closings;
        this.steps = steps;
        this.onInit = onInit;
    }

    @Override
    public void init(ProcessorContext<byte[], Object> context) {
        super.init(context);
        claims = new ExpiringStore(context, store, CLAIM, CLAIMS_KEPT);
        context.schedule(Duration.ofMinutes(1), PunctuationType.WALL_CLOCK_TIME, claims::sweep);
        onInit.run();
    }

    @Override
    public void process(Record<byte[], byte[]> request) {
        Closing closing;
        SourceRecord source;
        try {
            FrameReader frame = Closing.reader(request.value());
            closing = Closing.readFrom(frame);
            source = SourceRecord.readFrom(frame);
            requireNonNull(source.replay());
        } catch (RuntimeException ex) {
            log.warn(
                    "unreadable",
                    () -> "A record for '" + store.name() + "' is not a request for a replay, and is ignored: "
                            + Text.cause(ex));
            return;
        }
        ExpiringStore claimed = requireNonNull(claims);
        if (claimed.get(closing.key()) == null) {
            claimed.put(closing.key(), claimed.newEntry().toBytes());
            context()
                    .forward(
                            new Record<>(source.key(), StepRecord.of(source), source.timestamp(), source.headers()),
                            steps);
            context()
                    .forward(
                            new Record<>(
                                    closing.key(),
                                    closing.write().toBytes(),
                                    context().currentSystemTimeMs()),
                            closings);
        }
    }
}
