package io.tributary.command.internal.handler;

import static java.util.Objects.requireNonNull;

import io.tributary.command.CommandHeaders;
import io.tributary.command.CommandRejectedException;
import io.tributary.command.StatefulCommandContext;
import io.tributary.command.StatefulCommandFunction;
import io.tributary.command.internal.ReplyHeaders;
import io.tributary.command.internal.Response;
import io.tributary.deadletter.internal.Origin;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.SagaHeaders;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.Codec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/** One call of a command function, and the events and the state that it asks for. */
final class Invocation implements StatefulCommandContext<Object, Object, Object> {

    private static final Set<String> NOT_INHERITED = Set.of(
            CommandHeaders.EXPECTED_VERSION,
            CommandHeaders.VERSION,
            CommandHeaders.COMMAND_ID,
            CommandHeaders.CALL_ID,
            HeaderSets.KEY_TYPE,
            SagaHeaders.TIMER,
            SagaHeaders.OTHERWISE);

    private final StepRecord command;
    private final @Nullable Events events;
    private final List<KeyValue<Object, @Nullable Object>> emitted = new ArrayList<>();
    private final ReplyHeaders names;
    private final long now;
    private final Function<Supplier<Headers>, Outgoing> newOutgoing;
    private @Nullable Outgoing outgoing;
    private @Nullable Object response;
    private @Nullable CommandRejectedException rejection;
    private final States.@Nullable Stored stored;
    private @Nullable Object state;
    private boolean hasReadState;
    private boolean hasSetState;
    private boolean ended;

    Invocation(
            StepRecord command,
            @Nullable Events events,
            States.@Nullable Stored stored,
            ReplyHeaders names,
            long now,
            Function<Supplier<Headers>, Outgoing> newOutgoing) {
        this.names = names;
        this.now = now;
        this.newOutgoing = newOutgoing;
        this.stored = stored;
        this.command = command;
        this.events = events;
    }

    /** A rejection is an outcome like any other, so it is not retried. */
    Invocation run(StatefulCommandFunction<Object, Object, Object, Object, Object> function) {
        try {
            response = function.handle(requireNonNull(command.key()), requireNonNull(command.value()), this);
        } catch (CommandRejectedException ex) {
            rejection = ex;
            emitted.clear();
            hasSetState = false;
            outgoing = null;
        } catch (Exception ex) {
            ReflectionUtils.rethrowRuntimeException(ex);
        } finally {
            ended = true;
        }
        return this;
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

    @Override
    public Optional<Object> state() {
        if (!hasReadState) {
            state = requireNonNull(stored).decode();
            hasReadState = true;
        }
        return Optional.ofNullable(state);
    }

    @Override
    public void setState(@Nullable Object next) {
        Assert.state(!ended, "The state can be set only before the function returns");
        state = next;
        hasReadState = true;
        hasSetState = true;
    }

    @Override
    public long version() {
        return requireNonNull(stored).version();
    }

    @Override
    public Instant now() {
        return Instant.ofEpochMilli(now);
    }

    @Override
    public void schedule(String name, Instant time, Object later) {
        outgoing().schedule(name, time, later);
    }

    @Override
    public void cancel(String name) {
        outgoing().cancel(name);
    }

    @Override
    public void send(String topic, Object key, Object sent) {
        outgoing().send(topic, key, sent, null);
    }

    @Override
    public void send(String topic, Object key, Object sent, Object otherwise) {
        outgoing().send(topic, key, sent, requireNonNull(otherwise, "otherwise"));
    }

    /** Throws if a timer or a command would be refused, and otherwise returns what sets and sends them. */
    List<Runnable> prepareOutgoing() {
        return outgoing == null ? List.of() : outgoing.prepare();
    }

    boolean hasSetState() {
        return hasSetState;
    }

    /** The state as its topic gets it. */
    StepRecord publishedState() {
        return new StepRecord(command.source(), command.keyBytes(), command.key(), state, now, inherited());
    }

    Response response(Codec responses) {
        return rejection != null
                ? Response.rejected(rejection.code(), rejection.getMessage())
                : Response.ok(responses.encode(response));
    }

    /** Stamped by the server's clock, since a client's may be wrong. */
    List<Event> events(@Nullable String followedStep) {
        List<Event> all = new ArrayList<>();
        for (KeyValue<Object, @Nullable Object> event : emitted) {
            Events to = requireNonNull(events);
            Headers headers = inherited();
            Headers written = HeaderSets.copyOf(headers);
            byte[] key = to.keys().encode(event.key, written);
            Sink sink = to.sink();
            byte[] value = to.values().encode(event.value, written);
            SourceRecord source = followedStep == null
                    ? command.source()
                    : command.source()
                            .forOneOf(emitted.size())
                            .resumingAt(
                                    followedStep,
                                    Events.FORMAT
                                            .writer()
                                            .bytes(key)
                                            .bytes(value)
                                            .headers(headers)
                                            .headers(written)
                                            .int64(now)
                                            .toBytes());
            all.add(new Event(
                    new StepRecord(source, key, event.key, event.value, now, headers),
                    sink == null ? null : new CheckedRecord(sink, sink.record(key, value, now, written))));
        }
        return all;
    }

    private Outgoing outgoing() {
        Assert.state(!ended, "Timers and commands can be asked for only before the function returns");
        outgoing = outgoing != null ? outgoing : newOutgoing.apply(this::inherited);
        return outgoing;
    }

    private Headers inherited() {
        Headers headers = names.removeFrom(HeaderSets.copyOf(command.headers()));
        NOT_INHERITED.forEach(headers::remove);
        if (command.source().replay() != null) {
            headers.remove(SagaHeaders.DEPTH);
        }
        return headers;
    }

    /** An event for the following steps, and for its topic if there is one. */
    record Event(StepRecord result, @Nullable CheckedRecord written) {}

    /** Where and how events are written. */
    record Events(@Nullable Sink sink, Codec keys, Codec values) {
        /** An event as the dead letter of a following step keeps it, since its command must not run again. */
        private static final StoredFormat FORMAT = new StoredFormat("event", 1);

        StepRecord recover(SourceRecord source) {
            Origin wanted = requireNonNull(source.replay()).wanted();
            FrameReader frame = FORMAT.reader(wanted.input());
            byte[] key = frame.bytesOrNull();
            byte[] value = frame.bytesOrNull();
            Headers headers = frame.headers();
            return new StepRecord(
                    source.resumingAt(wanted.resumeAt(), wanted.input()),
                    key,
                    null,
                    values.decode(value, frame.headers()),
                    frame.int64(),
                    headers);
        }
    }
}
