package io.tributary.command;

import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The id, timeout and headers of one call. Immutable. */
public final class SendOptions {

    private static final SendOptions DEFAULTS = new SendOptions(null, null, Map.of());

    private final @Nullable String id;
    private final @Nullable Duration timeout;
    private final Map<String, String> headers;

    private SendOptions(@Nullable String id, @Nullable Duration timeout, Map<String, String> headers) {
        this.id = id;
        this.timeout = timeout;
        this.headers = headers;
    }

    /** A new random id, the configured timeout and no headers. */
    public static SendOptions defaults() {
        return DEFAULTS;
    }

    /** With this command id, of 1 to 256 bytes. Sending the same id and key again has no second effect. */
    public SendOptions withId(String commandId) {
        return new SendOptions(commandId, timeout, headers);
    }

    /** With this limit on the whole call. */
    public SendOptions withTimeout(Duration limit) {
        return new SendOptions(id, limit, headers);
    }

    /** With one more header, as UTF-8. It cannot replace those that address the reply. */
    public SendOptions withHeader(String name, String value) {
        Map<String, String> more = new LinkedHashMap<>(headers);
        more.put(name, value);
        return new SendOptions(id, timeout, Collections.unmodifiableMap(more));
    }

    /** Has the command rejected with the code {@code version-conflict} unless its key's state has this version. A repeated id is recognised first. */
    public SendOptions withExpectedVersion(long version) {
        return withHeader(CommandHeaders.EXPECTED_VERSION, Long.toString(version));
    }

    /** The command id, if one is set. */
    public Optional<String> id() {
        return Optional.ofNullable(id);
    }

    /** The timeout, if one is set. */
    public Optional<Duration> timeout() {
        return Optional.ofNullable(timeout);
    }

    /** The added headers. */
    public Map<String, String> headers() {
        return headers;
    }
}
