package io.tributary.command.internal.handler;

import static java.util.Objects.requireNonNull;

import io.tributary.command.CommandFunction;
import io.tributary.command.CommandHeaders;
import io.tributary.command.StatefulCommandFunction;
import io.tributary.command.internal.Response;
import io.tributary.command.internal.ResponseStats;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.Types;
import io.tributary.runtime.internal.DropReason;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepLogic;
import io.tributary.runtime.internal.StepStats;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.Codec;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Handles each command once, and gives a repeated one the stored response. */
final class HandlerLogic implements StepLogic {

    private final StepTask task;
    private final StatefulCommandFunction<Object, Object, Object, Object, Object> function;
    private final @Nullable States states;
    private final Runnable commitSoon;
    private final Sagas sagas;
    private final Invocation.@Nullable Events events;
    private final Codec responses;
    private final ResponseAddressing addressing;
    private final HandledCommands handled;
    private final MemoryResponses fromMemory;

    HandlerLogic(
            StepTask task,
            Invocation.@Nullable Events events,
            Codec responses,
            ResponseAddressing addressing,
            HandledCommands handled,
            MemoryResponses fromMemory,
            @Nullable States states,
            Sagas sagas,
            Runnable commitSoon) {
        this.task = task;
        Object bean = task.bean();
        this.function = states != null
                ? Types.checked(bean)
                : Types.<CommandFunction<Object, Object, Object, Object>>checked(bean)::handle;
        this.states = states;
        this.sagas = sagas;
        this.commitSoon = commitSoon;
        this.events = events;
        this.responses = responses;
        this.addressing = addressing;
        this.handled = handled;
        this.fromMemory = fromMemory;
    }

    @Override
    public Consumer<StepRecord> intake(Consumer<StepRecord> runner) {
        return record -> {
            sagas.arrived(record);
            fromMemory.arrived(record.source());
            runner.accept(record);
        };
    }

    @Override
    public Outcome process(StepRecord record) {
        if (Sagas.isDiscarded(record)) {
            send(sagas.otherwise(record));
            task.passed();
            return Outcome.Ended.NOT_CALLED;
        }
        if (sagas.isVoid(record)) {
            task.drop(DropReason.CANCELLED);
            return Outcome.Ended.NOT_CALLED;
        }
        byte[] key = record.source().key();
        byte[] id = HeaderSets.bytes(record.headers(), CommandHeaders.COMMAND_ID);
        if (key == null) {
            return reject(record, null, Response.rejected("null-key", "A command needs a key"));
        }
        if (id != null && !Response.isLegalId(id)) {
            return reject(record, null, Response.rejected("bad-command-id", "A command id has 1 to 256 bytes"));
        }
        byte[] identity = handled.identity(key, id);
        Response earlier =
                identity == null ? null : handled.find(identity, record.source().offset());
        if (earlier == null
                || (earlier.isRejection() && record.source().replay() != null && Sagas.isMadeHere(record))) {
            return handle(record, identity);
        }
        task.stats().events().add(StepStats.Event.DUPLICATE);
        prepareResponse(record, null, earlier).run();
        task.passed();
        return Outcome.Ended.NOT_CALLED;
    }

    /** The letter has the event, since its command must not run again. */
    @Override
    public Outcome rebuild(StepRecord record) {
        task.forward(RecordFailure.guard(
                DeadLetterReason.UNREADABLE_RECORD, () -> requireNonNull(events).recover(record.source())));
        task.passed();
        return Outcome.Ended.NOT_CALLED;
    }

    @Override
    public void giveUp(StepTask same, StepRecord record, RecordFailure failure) {
        task.deadLetter(record, failure);
        if (task.isRebuilding(record)) {
            return;
        }
        sagas.ended(record);
        try {
            prepareResponse(record, null, Response.failed(failure.reason().headerValue(), failure.getMessage()))
                    .run();
        } catch (RecordFailure outboxTooSmall) {
            addressing.count(ResponseStats.Outcome.UNDELIVERABLE);
        }
    }

    private Outcome handle(StepRecord record, byte @Nullable [] identity) {
        StepRecord command = task.codecs().decode(record);
        if (command.key() == null || command.value() == null) {
            throw new RecordFailure(
                    DeadLetterReason.UNREADABLE_RECORD, "The command's key or value is null", null, null);
        }
        byte[] stateKey = states == null
                ? null
                : RecordFailure.guard(
                        DeadLetterReason.UNREADABLE_RECORD, () -> states.identity(requireNonNull(command.key())));
        Response misplaced = states == null ? null : states.rejectIfMisplaced(requireNonNull(stateKey));
        if (misplaced != null) {
            return reject(record, null, misplaced);
        }
        States.Stored stored = states == null ? null : states.get(requireNonNull(stateKey));
        long version = stored == null ? -1 : stored.version();
        Response conflict = rejectUnexpected(record.headers(), Math.max(0, version));
        if (conflict != null) {
            return reject(record, identity, conflict.at(version));
        }
        return new Outcome.Call(
                command,
                bean -> new Invocation(
                                command,
                                events,
                                stored,
                                addressing.responding().properties().headers(),
                                now(),
                                headers -> new Outgoing(sagas, requireNonNull(stateKey), headers))
                        .run(function),
                invocation -> apply((Invocation) requireNonNull(invocation), record, identity, stateKey, version));
    }

    private void apply(
            Invocation invocation,
            StepRecord record,
            byte @Nullable [] identity,
            byte @Nullable [] stateKey,
            long version) {

        // Everything is encoded and checked before anything is written, so that a command has all effects or none.
        Response response = writable(() -> invocation.response(responses));
        if (response.isRejection()) {
            reject(record, identity, response.at(version));
            return;
        }
        boolean changesState = invocation.hasSetState();
        List<Runnable> outgoing = writable(invocation::prepareOutgoing);
        Runnable storeState = !changesState
                ? () -> {}
                : writable(
                        () -> requireNonNull(states).prepare(requireNonNull(stateKey), invocation, version + 1, task));
        List<Invocation.Event> emitted = writable(
                () -> invocation.events(task.followers().exist() ? task.spec().name() : null));
        Runnable respond = prepareResponse(record, identity, response.at(changesState ? version + 1 : version));
        emitted.forEach(event -> send(event.written()));
        storeState.run();
        sagas.ended(record);
        outgoing.forEach(Runnable::run);
        respond.run();
        emitted.forEach(event -> task.forward(event.result()));
        task.passed();
    }

    private static @Nullable Response rejectUnexpected(Headers command, long version) {
        String expected = HeaderSets.text(command, CommandHeaders.EXPECTED_VERSION);
        return expected == null || HeaderSets.number(command, CommandHeaders.EXPECTED_VERSION) == version
                ? null
                : Response.rejected("version-conflict", "The version is " + version + ", and not " + expected);
    }

    /** Returns what remembers and sends it. */
    private Runnable prepareResponse(StepRecord record, byte @Nullable [] identity, Response response) {
        long offset = record.source().offset();
        boolean skipsOutbox = identity != null && fromMemory.takes(record.source());
        Runnable remember =
                identity == null ? () -> {} : writable(() -> handled.prepare(identity, offset, response, skipsOutbox));
        CheckedRecord addressed = writable(() -> addressing.address(record, response, now()));
        return () -> {
            remember.run();
            if (skipsOutbox && addressed != null && addressed.sink().equals(addressing.outbox())) {
                fromMemory.add(offset, addressed.record());
            } else {
                send(addressed);
            }
            commitSoon.run();
        };
    }

    private static <T extends @Nullable Object> T writable(Supplier<T> encoding) {
        return RecordFailure.guard(DeadLetterReason.UNWRITABLE_OUTPUT, encoding);
    }

    /** Ends a command with a rejection, which must not go unheard if the application has sent that command itself. */
    private Outcome reject(StepRecord record, byte @Nullable [] identity, Response rejection) {
        CheckedRecord otherwise = sagas.otherwise(record);
        prepareResponse(record, identity, rejection).run();
        if (otherwise == null && Sagas.isMadeHere(record) && !addressing.hasCaller(record)) {
            task.deadLetter(
                    record,
                    new RecordFailure(
                            DeadLetterReason.REJECTED, rejection.code() + ": " + rejection.message(), null, null));
        } else {
            send(otherwise);
            task.passed();
        }
        sagas.ended(record);
        return Outcome.Ended.NOT_CALLED;
    }

    private void send(@Nullable CheckedRecord checked) {
        if (checked != null) {
            task.send(checked);
        }
    }

    private long now() {
        return task.now();
    }
}
