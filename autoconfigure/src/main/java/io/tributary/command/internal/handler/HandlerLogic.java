package io.tributary.command.internal.handler;

import io.tributary.command.CommandFunction;
import io.tributary.command.CommandHeaders;
import io.tributary.command.internal.Response;
import io.tributary.command.internal.ResponseStats;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.Types;
import io.tributary.serde.internal.Codec;
import io.tributary.topology.internal.records.CheckedRecord;
import io.tributary.topology.internal.records.StepRecord;
import io.tributary.topology.internal.task.StepLogic;
import io.tributary.topology.internal.task.StepStats;
import io.tributary.topology.internal.task.StepTask;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Handles each command once, and gives a repeated one the stored response. */
final class HandlerLogic implements StepLogic {

    private final StepTask task;
    private final CommandFunction<Object, Object, Object, Object> function;
    private final Invocation.@Nullable Events events;
    private final Codec responses;
    private final ResponseAddressing addressing;
    private final HandledCommands handled;

    HandlerLogic(
            StepTask task,
            Invocation.@Nullable Events events,
            Codec responses,
            ResponseAddressing addressing,
            HandledCommands handled) {
        this.task = task;
        this.function = Types.checked(task.bean());
        this.events = events;
        this.responses = responses;
        this.addressing = addressing;
        this.handled = handled;
    }

    @Override
    public void process(StepRecord record) {
        byte[] key = record.source().key();
        byte[] id = HeaderSets.bytes(record.headers(), CommandHeaders.COMMAND_ID);
        if (key == null) {
            respond(record, Response.rejected("null-key", "A command needs a key"));
        } else if (id != null && !Response.isLegalId(id)) {
            respond(record, Response.rejected("bad-command-id", "A command id has 1 to 256 bytes"));
        } else {
            byte[] identity = handled.identity(key, id);
            Response earlier = identity == null
                    ? null
                    : handled.find(identity, record.source().offset());
            if (earlier != null) {
                respond(record, earlier);
                task.stats().events().add(StepStats.Event.DUPLICATE);
            } else {
                handle(record, identity);
            }
        }
        task.stats().events().add(StepStats.Event.OUT);
    }

    @Override
    public void failed(StepRecord record, RecordFailure failure) {
        try {
            respond(record, Response.failed(failure.reason().headerValue(), failure.getMessage()));
        } catch (RecordFailure outboxTooSmall) {
            addressing.stats().outcomes().add(ResponseStats.Outcome.UNDELIVERABLE);
        }
    }

    private void handle(StepRecord record, byte @Nullable [] identity) {
        StepRecord command = task.decode(record);
        if (command.key() == null || command.value() == null) {
            throw new RecordFailure(
                    DeadLetterReason.UNREADABLE_RECORD, "The command's key or value is null", null, null);
        }
        Invocation invocation = task.call(command, () -> Invocation.run(function, command, events));
        // Everything is encoded and checked before anything is written, so that a command has all effects or none.
        Effects effects = RecordFailure.guard(DeadLetterReason.UNWRITABLE_OUTPUT, () -> {
            Response response = invocation.response(responses);
            Runnable remember = identity == null
                    ? () -> {}
                    : handled.prepare(identity, record.source().offset(), response);
            return new Effects(
                    invocation.events(now()), remember, addressing.address(record.headers(), response, now()));
        });
        effects.events().forEach(event -> send(event.written()));
        effects.remember().run();
        send(effects.response());
        effects.events().forEach(event -> task.forward(event.result()));
    }

    private void respond(StepRecord record, Response response) {
        send(RecordFailure.guard(
                DeadLetterReason.UNWRITABLE_OUTPUT, () -> addressing.address(record.headers(), response, now())));
    }

    private void send(@Nullable CheckedRecord checked) {
        if (checked != null) {
            task.send(checked);
        }
    }

    private long now() {
        return task.context().currentSystemTimeMs();
    }

    private record Effects(
            List<Invocation.Event> events,
            Runnable remember,
            @Nullable CheckedRecord response) {}
}
