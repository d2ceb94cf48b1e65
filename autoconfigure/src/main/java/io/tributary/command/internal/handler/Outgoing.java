package io.tributary.command.internal.handler;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.SagaHeaders;
import io.tributary.runtime.internal.Agenda;
import io.tributary.runtime.internal.records.CheckedRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The timers and commands that one call asks for. Each is encoded as it is asked for, so that a mistake fails where it is made. */
final class Outgoing {

    private final Sagas sagas;
    private final byte[] ownKey;
    private final Supplier<Headers> inherited;
    private final List<Supplier<Runnable>> wanted = new ArrayList<>();

    Outgoing(Sagas sagas, byte[] ownKey, Supplier<Headers> inherited) {
        this.sagas = sagas;
        this.ownKey = ownKey;
        this.inherited = inherited;
    }

    void schedule(String name, Instant time, Object command) {
        Assert.hasLength(name, "A timer needs a name");
        SentCommand later = toSelf(command);
        // Rounded up, since a timer must not be early.
        long millis = time.isAfter(Instant.ofEpochMilli(Agenda.NEVER - 2))
                ? Agenda.NEVER - 1
                : time.isBefore(Instant.EPOCH) ? 0 : time.plusNanos(999_999).toEpochMilli();
        wanted.add(() -> requireNonNull(sagas.timers()).prepare(ownKey, name, millis, later));
    }

    void cancel(String name) {
        Assert.hasLength(name, "A timer needs a name");
        wanted.add(() -> requireNonNull(sagas.timers()).prepare(ownKey, name, 0, null));
    }

    void send(String topic, Object key, Object command, @Nullable Object otherwise) {
        Recipient recipient = sagas.recipient(topic);
        Headers headers = inherited.get();
        SentCommand sent =
                new SentCommand(topic, recipient.key(key, headers), recipient.command(command, headers), headers);
        if (otherwise != null) {
            Assert.isTrue(
                    recipient.handler() != null,
                    () -> "No handler of this application reads '" + topic
                            + "', so nothing could send 'otherwise'. Have that application answer with a command");
            SentCommand back = toSelf(otherwise);
            headers.add(
                    SagaHeaders.OTHERWISE,
                    new SentCommand(back.topic(), back.key(), back.value(), SagaHeaders.deeper(back.headers()))
                            .toBytes());
        }
        wanted.add(() -> {
            CheckedRecord checked = sent.to(recipient.sink(), sagas.task().now());
            return () -> sagas.task().send(checked);
        });
    }

    /** Throws if any of it could not be done, and otherwise returns what does it all, in order. */
    List<Runnable> prepare() {
        return wanted.stream().map(Supplier::get).toList();
    }

    private SentCommand toSelf(Object command) {
        Headers headers = inherited.get();
        return new SentCommand(
                sagas.ownTopic(), ownKey, sagas.recipient(sagas.ownTopic()).command(command, headers), headers);
    }
}
