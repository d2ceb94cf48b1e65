package io.tributary.command.internal;

import static java.util.Objects.requireNonNullElse;

import io.tributary.command.CommandException;
import io.tributary.command.CommandFailedException;
import io.tributary.command.CommandHeaders;
import io.tributary.command.CommandRejectedException;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.Text;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import java.util.Locale;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * A response without its address.
 *
 * @param version of the state after the command, or -1
 */
public record Response(
        String status, @Nullable String code, @Nullable String message, byte @Nullable [] value, long version) {
    private static final String OK = "ok";
    private static final String REJECTED = "rejected";
    private static final String FAILED = "failed";
    private static final int MAX_ID_BYTES = 256;

    public static Response ok(byte @Nullable [] value) {
        return new Response(OK, null, null, value, -1);
    }

    public static Response rejected(String code, @Nullable String message) {
        return new Response(REJECTED, Text.line(code), Text.line(message), null, -1);
    }

    public static Response failed(String reason, @Nullable String message) {
        return new Response(FAILED, reason, Text.line(message), null, -1);
    }

    /** From a response that anyone may have written. A status that is not known counts as a failure. */
    public static Response of(Headers headers, byte @Nullable [] value) {
        String status = requireNonNullElse(HeaderSets.text(headers, CommandHeaders.STATUS), OK)
                .strip()
                .toLowerCase(Locale.ROOT);
        Response response = status.equals(OK) ? ok(value) : refusal(status, headers);
        return response.at(HeaderSets.number(headers, CommandHeaders.VERSION));
    }

    private static Response refusal(String status, Headers headers) {
        String code = Text.line(requireNonNullElse(HeaderSets.text(headers, CommandHeaders.ERROR_CODE), status));
        String message = requireNonNullElse(HeaderSets.text(headers, CommandHeaders.ERROR_MESSAGE), status);
        return status.equals(REJECTED) ? rejected(code, message) : failed(code, message);
    }

    public static Response readFrom(FrameReader frame) {
        return of(frame.headers(), frame.bytesOrNull());
    }

    public static boolean isLegalId(byte[] commandId) {
        return commandId.length > 0 && commandId.length <= MAX_ID_BYTES;
    }

    public Response at(long stateVersion) {
        return new Response(status, code, message, value, stateVersion);
    }

    public FrameWriter writeTo(FrameWriter frame) {
        return frame.headers(describeIn(HeaderSets.empty())).bytes(value);
    }

    public Headers describeIn(Headers headers) {
        HeaderSets.set(headers, CommandHeaders.STATUS, status);
        HeaderSets.set(headers, CommandHeaders.ERROR_CODE, code);
        HeaderSets.set(headers, CommandHeaders.ERROR_MESSAGE, message);
        HeaderSets.set(headers, CommandHeaders.VERSION, version < 0 ? null : Long.toString(version));
        return headers;
    }

    public boolean isRejection() {
        return status.equals(REJECTED);
    }

    public boolean isFailure() {
        return status.equals(FAILED);
    }

    /** What the caller is given in place of a value, if anything. */
    public @Nullable CommandException exception() {
        if (code == null || message == null) {
            return null;
        }
        return isFailure()
                ? new CommandFailedException(code, message, null)
                : new CommandRejectedException(code, message);
    }
}
