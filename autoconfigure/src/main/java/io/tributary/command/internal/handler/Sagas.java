package io.tributary.command.internal.handler;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.SagaHeaders;
import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * The commands that one task's handler sends, and what it owes to those who have sent it one.
 *
 * @param recipients the topics that it may send to, which are none for a handler without state
 * @param senders the topics of the handlers that may send to it
 * @param timers null for a handler without state
 */
record Sagas(
        StepTask task,
        String ownTopic,
        Map<String, Recipient> recipients,
        Map<String, Sink> senders,
        @Nullable Timers timers,
        int maxDepth) {

    static boolean isMadeHere(StepRecord command) {
        return command.headers().lastHeader(SagaHeaders.DEPTH) != null;
    }

    static boolean isDiscarded(StepRecord command) {
        return command.source().replay() != null && command.headers().lastHeader(SagaHeaders.DISCARDED) != null;
    }

    Recipient recipient(String topic) {
        Recipient recipient = recipients.get(topic);
        if (recipient == null) {
            throw new IllegalArgumentException("The handler does not send to \"" + Text.line(topic)
                    + "\". Add it to 'sends'. " + StartupException.oneOf(recipients.keySet()));
        }
        return recipient;
    }

    void arrived(StepRecord command) {
        if (timers != null && timerOf(command) != null) {
            timers.arrived();
        }
    }

    /** Whether it is the command of a timer that has been cancelled or replaced. It throws for one at the end of too long a chain. */
    boolean isVoid(StepRecord command) {
        byte[] timer = timerOf(command);
        if (timer != null && timers != null) {
            return !timers.stands(timer);
        }
        if (command.source().replay() == null && HeaderSets.number(command.headers(), SagaHeaders.DEPTH) > maxDepth) {
            throw new RecordFailure(
                    DeadLetterReason.STEP_FAILED,
                    "The command follows from a chain of " + maxDepth
                            + " others, which may never end. Raise the handler's max-depth, or go on from a timer",
                    null,
                    null);
        }
        return false;
    }

    /** A timer has fired, whatever has become of its command. */
    void ended(StepRecord command) {
        byte[] timer = timerOf(command);
        if (timers != null && timer != null) {
            timers.end(timer);
        }
    }

    /** What the command's sender has asked for in case it has no effect, or null. Throws if that cannot be sent. */
    @Nullable
    CheckedRecord otherwise(StepRecord command) {
        byte[] header = HeaderSets.bytes(command.headers(), SagaHeaders.OTHERWISE);
        return header == null
                ? null
                : RecordFailure.guard(DeadLetterReason.UNWRITABLE_OUTPUT, () -> {
                    SentCommand back = SentCommand.fromBytes(header);
                    Sink sink = senders.get(back.topic());
                    Assert.state(
                            sink != null,
                            () -> "The command was sent from '" + Text.line(back.topic())
                                    + "', whose handler no longer has '" + ownTopic + "' in its 'sends'");
                    return back.to(sink, task.now());
                });
    }

    /** A replay has no timer any more, and is meant to run. */
    private static byte @Nullable [] timerOf(StepRecord command) {
        return command.source().replay() != null ? null : HeaderSets.bytes(command.headers(), SagaHeaders.TIMER);
    }
}
