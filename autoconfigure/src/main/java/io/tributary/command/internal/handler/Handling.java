package io.tributary.command.internal.handler;

import io.tributary.command.CommandFunction;
import io.tributary.command.CommandHeaders;
import io.tributary.command.internal.Answer;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.Origin;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.FrameReader;
import io.tributary.internal.FrameWriter;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.Types;
import io.tributary.serde.internal.Codec;
import io.tributary.topology.internal.Outlet;
import io.tributary.topology.internal.Parcel;
import io.tributary.topology.internal.StepLogic;
import io.tributary.topology.internal.StepStats;
import io.tributary.topology.internal.StepTask;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Answers each command once, and a repeated one from memory. */
final class Handling implements StepLogic {

    private final StepTask task;
    private final Layout layout;
    private final CommandFunction<Object, Object, Object, Object> function;
    private final ExpiringStore memory;

    Handling(StepTask task, Layout layout) {
        this.task = task;
        this.layout = layout;
        this.function = Types.checked(task.bean());
        this.memory = new ExpiringStore(task.context(), layout.store(), layout.window());
        task.schedule(ExpiringStore.SWEEP_PAUSE, memory::sweep);
    }

    @Override
    public void process(Parcel parcel) {
        byte[] key = parcel.origin().key();
        byte[] id = HeaderSets.bytes(parcel.headers(), CommandHeaders.COMMAND_ID);
        if (key == null) {
            reply(parcel, Answer.rejected("null-key", "A command needs a key"));
        } else if (id != null && !Answer.isLegalId(id)) {
            reply(parcel, Answer.rejected("bad-command-id", "A command id has 1 to 256 bytes"));
        } else {
            byte[] identity = id == null || layout.window().isZero()
                    ? null
                    : new FrameWriter().bytes(key).bytes(id).toBytes();
            Answer remembered = identity == null ? null : recall(identity, parcel.origin());
            if (remembered != null) {
                reply(parcel, remembered);
                task.stats().events().add(StepStats.Event.DUPLICATE);
            } else {
                handle(parcel, identity);
            }
        }
        task.stats().events().add(StepStats.Event.OUT);
    }

    @Override
    public void failed(Parcel parcel, RecordFailure failure) {
        reply(parcel, Answer.failed(failure.reason().headerValue(), failure.getMessage()));
    }

    /** At-least-once may have stored the answer and not the events, so the very same record is handled again. */
    private @Nullable Answer recall(byte[] identity, Origin origin) {
        FrameReader entry = memory.get(identity);
        if (entry == null) {
            return null;
        }
        boolean isReread = entry.int64() == origin.offset() && !layout.exactlyOnce();
        return isReread ? null : Answer.readFrom(entry);
    }

    private void handle(Parcel parcel, byte @Nullable [] identity) {
        Parcel command = task.decode(parcel);
        if (command.key() == null || command.value() == null) {
            throw new RecordFailure(
                    DeadLetterReason.UNREADABLE_RECORD, "The command's key or value is null", null, null);
        }
        Invocation invocation = task.call(command, () -> Invocation.run(function, command, layout.events()));
        Effects effects = RecordFailure.guard(DeadLetterReason.UNWRITABLE_OUTPUT, () -> {
            Answer answer = invocation.answer(layout.responses());
            byte[] entry = identity == null
                    ? null
                    : layout.changelog()
                            .checked(
                                    identity,
                                    answer.writeTo(memory.newEntry()
                                                    .int64(parcel.origin().offset()))
                                            .toBytes());
            return new Effects(
                    invocation.events(now()), entry, layout.replies().address(parcel.headers(), answer, now()));
        });
        effects.events().forEach(this::send);
        if (identity != null) {
            memory.put(identity, effects.entry());
        }
        send(effects.response());
    }

    private void reply(Parcel parcel, Answer answer) {
        send(RecordFailure.guard(
                DeadLetterReason.UNWRITABLE_OUTPUT, () -> layout.replies().address(parcel.headers(), answer, now())));
    }

    private void send(@Nullable Outgoing outgoing) {
        if (outgoing != null) {
            task.send(outgoing.outlet(), outgoing.record());
        }
    }

    private long now() {
        return task.context().currentSystemTimeMs();
    }

    private record Effects(
            List<Outgoing> events,
            byte @Nullable [] entry,
            @Nullable Outgoing response) {}

    /** What all tasks of a handler share. */
    record Layout(
            Invocation.@Nullable Events events,
            Codec responses,
            Replies replies,
            String store,
            Outlet changelog,
            Duration window,
            boolean exactlyOnce) {}
}
