package io.tributary.command.internal.client;

import io.tributary.command.internal.ReplyHeaders;
import io.tributary.internal.HeaderSets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** The calls that wait for a response. A call leaves when it ends, however it ends. */
public final class PendingCalls {

    private final int maxInFlight;
    private final ReplyHeaders names;
    private final Map<String, List<Call>> byCorrelation = new ConcurrentHashMap<>();
    private final AtomicInteger inFlight = new AtomicInteger();
    private final LongAdder unmatched = new LongAdder();

    public PendingCalls(int maxInFlight, ReplyHeaders names) {
        this.names = names;
        this.maxInFlight = maxInFlight;
    }

    public int inFlight() {
        return inFlight.get();
    }

    /** Responses that came late, twice, or for another user of a ready-made topic. */
    public long unmatched() {
        return unmatched.sum();
    }

    /** False, with the call ended, if there is no room for it. */
    @SuppressWarnings("FutureReturnValueIgnored")
    boolean add(Call call) {
        if (inFlight.incrementAndGet() > maxInFlight) {
            inFlight.decrementAndGet();
            call.notSent(maxInFlight + " calls are in flight, which is tributary.client.max-in-flight", null);
            return false;
        }
        // Under mapping the correlation is the command id, which two calls can share.
        byCorrelation.merge(
                call.correlation(),
                List.of(call),
                (some, more) -> Stream.concat(some.stream(), more.stream()).toList());
        return true;
    }

    void remove(Call call) {
        byCorrelation.computeIfPresent(call.correlation(), (correlation, calls) -> {
            List<Call> others = new ArrayList<>(calls);
            others.remove(call);
            inFlight.addAndGet(others.size() - calls.size());
            return others.isEmpty() ? null : others;
        });
    }

    void answer(Headers headers, byte @Nullable [] value) {
        String correlation = HeaderSets.text(headers, names.correlationIn(headers));
        List<Call> calls = correlation == null ? List.of() : byCorrelation.get(correlation);
        if (calls == null) {
            unmatched.increment();
        } else {
            for (Call call : calls) {
                if (call.isAnsweredBy(headers)) {
                    call.outcome().complete(new Call.Reply(HeaderSets.copyOf(headers), value));
                }
            }
        }
    }

    /** Ends when every call that is waiting now has ended. */
    Future<Void> allEnded() {
        return CompletableFuture.allOf(byCorrelation.values().stream()
                .flatMap(List::stream)
                .map(Call::outcome)
                .toArray(CompletableFuture<?>[]::new));
    }

    void giveUpAll(String why) {
        forEach(call -> call.giveUp(why, null));
    }

    void forEach(Consumer<Call> action) {
        byCorrelation.values().forEach(calls -> calls.forEach(action));
    }
}
