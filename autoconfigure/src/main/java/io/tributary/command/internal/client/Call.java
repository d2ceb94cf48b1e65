package io.tributary.command.internal.client;

import io.tributary.command.CommandHeaders;
import io.tributary.command.CommandNotSentException;
import io.tributary.command.CommandTimeoutException;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.Text;
import io.tributary.internal.lifecycle.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** One call. It knows whether its command may have left, which decides how it fails. */
final class Call {

    private final String commandId;
    private final String correlation;
    private final @Nullable String callId;
    private final Deadline deadline;
    private final CompletableFuture<Reply> outcome = new CompletableFuture<>();
    private boolean handedOver;
    private Duration simulatedLeft;
    private volatile @Nullable Throwable obstacle;

    Call(String commandId, String correlation, @Nullable String callId, Duration timeout) {
        this.callId = callId;
        this.commandId = commandId;
        this.correlation = correlation;
        this.deadline = Deadline.after(timeout);
        this.simulatedLeft = timeout;
    }

    String correlation() {
        return correlation;
    }

    /** Under mapping, a response with this correlation may still be that of an earlier call with the same id. */
    boolean isAnsweredBy(Headers response) {
        String answered = HeaderSets.text(response, CommandHeaders.CALL_ID);
        return callId == null || answered == null || answered.equals(callId);
    }

    Deadline deadline() {
        return deadline;
    }

    /** Completed on Tributary's threads, so no user code may be attached to it. */
    CompletableFuture<Reply> outcome() {
        return outcome;
    }

    boolean hasEnded() {
        return outcome.isDone();
    }

    /** Notes why the command has not been sent so far. */
    void heldUpBy(Throwable cause) {
        obstacle = cause;
    }

    /** False if the call has ended, and its command must therefore not be sent. */
    synchronized boolean handOver() {
        handedOver = !outcome.isDone();
        return handedOver;
    }

    synchronized void giveUp(String why, @Nullable Throwable cause) {
        if (handedOver) {
            outcome.completeExceptionally(new CommandTimeoutException(
                    commandId, "The outcome of command " + Text.line(commandId) + " is unknown: " + why, cause));
        } else {
            notSent(obstacle == null ? why : why + " (" + Text.cause(obstacle) + ")", cause != null ? cause : obstacle);
        }
    }

    synchronized void elapse(Duration time) {
        simulatedLeft = simulatedLeft.minus(time);
        if (simulatedLeft.compareTo(Duration.ZERO) <= 0) {
            giveUp("the timeout has passed", null);
        }
    }

    void notSent(String why, @Nullable Throwable cause) {
        outcome.completeExceptionally(
                new CommandNotSentException("Command " + Text.line(commandId) + " was not sent: " + why, cause));
    }

    record Reply(Headers headers, byte @Nullable [] value) {}
}
