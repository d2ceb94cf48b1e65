package io.tributary.command.internal.handler;

import static java.util.Objects.requireNonNull;

import io.tributary.command.CommandContext;
import io.tributary.command.CommandFunction;
import io.tributary.command.CommandHeaders;
import io.tributary.command.CommandRejectedException;
import io.tributary.command.internal.Response;
import io.tributary.internal.HeaderSets;
import io.tributary.serde.internal.Codec;
import io.tributary.topology.internal.records.CheckedRecord;
import io.tributary.topology.internal.records.Sink;
import io.tributary.topology.internal.records.StepRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/** One call of a command function, and the events that it asks for. */
final class Invocation implements CommandContext<Object, Object> {

    private static final Set<String> NOT_INHERITED = Set.of(
            KafkaHeaders.REPLY_TOPIC,
            KafkaHeaders.REPLY_PARTITION,
            KafkaHeaders.CORRELATION_ID,
            CommandHeaders.COMMAND_ID,
            CommandHeaders.CALL_ID,
            HeaderSets.KEY_TYPE);

    private final StepRecord command;
    private final @Nullable Events events;
    private final List<KeyValue<Object, @Nullable Object>> emitted = new ArrayList<>();
    private @Nullable Object response;
    private @Nullable CommandRejectedException rejection;
    private boolean ended;

    private Invocation(StepRecord command, @Nullable Events events) {
        this.command = command;
        this.events = events;
    }

    /** A rejection is an outcome like any other, so it is not retried. */
    static Invocation run(
            CommandFunction<Object, Object, Object, Object> function, StepRecord command, @Nullable Events events) {
        Invocation invocation = new Invocation(command, events);
        try {
            invocation.response =
                    function.handle(requireNonNull(command.key()), requireNonNull(command.value()), invocation);
        } catch (CommandRejectedException ex) {
            invocation.rejection = ex;
            invocation.emitted.clear();
        } catch (Exception ex) {
            ReflectionUtils.rethrowRuntimeException(ex);
        } finally {
            invocation.ended = true;
        }
        return invocation;
    }

    @Override
    public void emit(Object key, @Nullable Object event) {
        Assert.state(events != null, "This handler's event type is Void");
        Assert.state(!ended, "An event can be emitted only before the function returns");
        emitted.add(KeyValue.pair(key, event));
    }

    @Override
    public Optional<String> commandId() {
        return Optional.ofNullable(HeaderSets.text(command.headers(), CommandHeaders.COMMAND_ID));
    }

    @Override
    public Headers headers() {
        return HeaderSets.copyOf(command.source().headers());
    }

    Response response(Codec responses) {
        return rejection != null
                ? Response.rejected(rejection.code(), rejection.getMessage())
                : Response.ok(responses.encode(response));
    }

    /** Stamped by the server's clock, since a client's may be wrong. */
    List<Event> events(long now) {
        List<Event> all = new ArrayList<>();
        for (KeyValue<Object, @Nullable Object> event : emitted) {
            Events to = requireNonNull(events);
            Headers headers = HeaderSets.copyOf(command.headers());
            NOT_INHERITED.forEach(headers::remove);
            Headers written = HeaderSets.copyOf(headers);
            byte[] key = to.keys().encode(event.key, written);
            Sink sink = to.sink();
            all.add(new Event(
                    new StepRecord(command.source(), key, event.key, event.value, now, headers),
                    sink == null
                            ? null
                            : new CheckedRecord(
                                    sink, sink.record(key, to.values().encode(event.value, written), now, written))));
        }
        return all;
    }

    /** An event for the following steps, and for its topic if there is one. */
    record Event(StepRecord result, @Nullable CheckedRecord written) {}

    /** Where and how events are written. */
    record Events(@Nullable Sink sink, Codec keys, Codec values) {}
}
