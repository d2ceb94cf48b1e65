package io.tributary.command;

/** The headers of commands and responses, beside Spring Kafka's reply topic and correlation id. All are UTF-8. */
public final class CommandHeaders {

    /** The id that makes a retry safe; at most 256 bytes. */
    public static final String COMMAND_ID = "tributary_command_id";

    /** With mapping, tells one call from another that has the same command id. A handler copies it to its response. */
    public static final String CALL_ID = "tributary_call_id";

    /** On a command: the version, in decimal digits, that its key's state must have. */
    public static final String EXPECTED_VERSION = "tributary_expected_version";

    /** On a published state and on a response: the version of the key's state, in decimal digits. */
    public static final String VERSION = "tributary_version";

    /** On a response: {@code ok}, {@code rejected} or {@code failed}. A response without it is a success. */
    public static final String STATUS = "tributary_status";

    /** On a rejection, its code; on a failure, its reason. */
    public static final String ERROR_CODE = "tributary_error_code";

    /** On a rejection or a failure, one line of text. */
    public static final String ERROR_MESSAGE = "tributary_error_message";

    private CommandHeaders() {}
}
