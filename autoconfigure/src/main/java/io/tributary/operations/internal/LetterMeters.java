package io.tributary.operations.internal;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.tributary.deadletter.DeadLetterCause;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.replay.internal.OpenLetters;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/** The number and the oldest age of open dead letters. Reading a meter never waits: it has the letters counted again for the next. */
public final class LetterMeters implements MeterBinder {
    private static final Logger log = LoggerFactory.getLogger(LetterMeters.class);
    private static final Duration FRESH = Duration.ofSeconds(2);

    private final OpenLetters letters;
    private final SimpleAsyncTaskExecutor counter = new SimpleAsyncTaskExecutor("tributary-letters-");
    private final AtomicBoolean counting = new AtomicBoolean();
    private volatile Deadline due = Deadline.after(Duration.ZERO);
    private volatile @Nullable List<DeadLetterCause> causes;

    public LetterMeters(OpenLetters letters) {
        this.letters = letters;
        counter.setDaemon(true);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Gauge.builder(
                        "tributary.dead.letters.open",
                        this,
                        meters -> meters.read(all ->
                                all.stream().mapToDouble(DeadLetterCause::count).sum()))
                .register(registry);
        TimeGauge.builder(
                        "tributary.dead.letters.oldest",
                        this,
                        TimeUnit.MILLISECONDS,
                        meters -> meters.read(all -> all.stream()
                                .mapToDouble(cause -> (double) Duration.between(cause.oldest(), Instant.now())
                                        .toMillis())
                                .max()
                                .orElse(0)))
                .register(registry);
    }

    private double read(ToDoubleFunction<List<DeadLetterCause>> figure) {
        if (due.hasPassed() && counting.compareAndSet(false, true)) {
            counter.execute(this::count);
        }
        List<DeadLetterCause> known = causes;
        return known == null ? Double.NaN : figure.applyAsDouble(known);
    }

    private void count() {
        try {
            causes = letters.summarize(DeadLetterQuery.all());
        } catch (RuntimeException ex) {
            causes = null;
            log.debug("Could not count the dead letters", ex);
        } finally {
            due = Deadline.after(FRESH);
            counting.set(false);
        }
    }
}
