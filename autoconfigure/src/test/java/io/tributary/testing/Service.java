package io.tributary.testing;

import io.tributary.function.StreamFunction;
import io.tributary.internal.lifecycle.Deadline;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.springframework.context.annotation.Bean;
import org.springframework.util.Assert;

/** A dependency that steps call. It notes its calls, and misbehaves on request. */
public final class Service {

    public final AtomicBoolean down = new AtomicBoolean();
    public final List<String> calls = new CopyOnWriteArrayList<>();
    public final AtomicInteger running = new AtomicInteger();
    public final AtomicInteger mostAtOnce = new AtomicInteger();
    public final CountDownLatch letGo = new CountDownLatch(1);

    /** Echoes the text. "block" waits for the test, "take N" takes N ms, "refuse" is refused, "throw" fails, and "once" fails once. */
    public String call(String text) {
        calls.add(text);
        mostAtOnce.accumulateAndGet(running.incrementAndGet(), Math::max);
        try {
            if (down.get() || text.startsWith("refuse")) {
                throw new UncheckedIOException(new ConnectException("Connection refused"));
            }
            Assert.state(!text.startsWith("throw") && !(text.startsWith("once") && count(text) == 1), "asked to throw");
            if (text.startsWith("block")) {
                Waits.block(letGo);
            }
            if (text.startsWith("take ")) {
                Deadline.after(Duration.ofMillis(Long.parseLong(text.split(" ", -1)[1])))
                        .await(new CompletableFuture<>());
            }
            return text;
        } finally {
            running.decrementAndGet();
        }
    }

    public long count(String prefix) {
        return calls.stream().filter(call -> call.startsWith(prefix)).count();
    }

    /** One step that calls the service. */
    public static class Step {
        @Bean
        @StreamFunction(from = "${app}-in", to = "${app}-out")
        Function<String, String> step(Service service) {
            return service::call;
        }
    }
}
