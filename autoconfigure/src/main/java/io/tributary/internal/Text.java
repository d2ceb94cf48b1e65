package io.tributary.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.StringUtils;

/** Makes text from outside fit for a header or a log line. */
public final class Text {

    private static final int LIMIT = 500;
    private static final int SHOWN = 20_000;

    private Text() {}

    /** One bounded line, with control and direction characters escaped. */
    public static String line(@Nullable Object value) {
        String text = String.valueOf(value);
        StringBuilder line = new StringBuilder();
        text.codePoints().limit(LIMIT).forEach(point -> {
            switch (Character.getType(point)) {
                case Character.CONTROL, Character.FORMAT, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
                    line.append(String.format("\\u%04x", point));
                default -> line.appendCodePoint(point);
            }
        });
        return text.codePointCount(0, text.length()) > LIMIT ? line + "..." : line.toString();
    }

    /** Bytes for a person to read: as text if they are that, and otherwise with escapes. */
    public static @Nullable String shown(byte @Nullable [] bytes) {
        if (bytes == null) {
            return null;
        }
        String text = new String(bytes, UTF_8);
        text = text.indexOf('\uFFFD') < 0 && text.indexOf(0) < 0
                ? text
                : Bytes.wrap(bytes).toString();
        return text.length() > SHOWN ? text.substring(0, SHOWN) + "... (" + bytes.length + " bytes)" : text;
    }

    /** The message of the innermost cause. */
    public static String cause(Throwable failure) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        return line(
                root.getMessage() != null ? root.getMessage() : root.getClass().getName());
    }

    /** {@code withCustomer} and {@code WITH_CUSTOMER} as {@code with-customer}. */
    public static String dashed(String name) {
        return name.replaceAll("(?<=[a-z0-9])(?=[A-Z])", "-")
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^\\p{L}0-9]+", "-")
                .replaceAll("^-|-$", "");
    }

    /** A field's name without letter case, underscores and dashes, so that {@code unit_price} equals {@code unitPrice}. */
    public static String folded(String name) {
        return StringUtils.deleteAny(name, "_-").toLowerCase(Locale.ROOT);
    }

    /** A setting without surrounding blanks; a blank one counts as unset. */
    public static @Nullable String orNull(@Nullable String setting) {
        return setting == null || setting.isBlank() ? null : setting.strip();
    }
}
