package io.tributary.internal;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warnings that a flood of records could repeat. Each kind is logged once in ten seconds. */
public final class SparingLog {
    private static final Duration PAUSE = Duration.ofSeconds(10);

    private final Logger log;
    private final Map<Object, Long> quietUntil = new ConcurrentHashMap<>();

    public SparingLog(Class<?> source) {
        log = LoggerFactory.getLogger(source);
    }

    /** There must be few kinds. */
    public void warn(Object kind, Supplier<String> message) {
        long now = System.nanoTime();
        Long quiet = quietUntil.get(kind);
        if (quiet == null || quiet - now <= 0) {
            quietUntil.put(kind, now + PAUSE.toNanos());
            log.warn("{}. More like it are not logged for {} s.", message.get(), PAUSE.toSeconds());
        }
    }
}
