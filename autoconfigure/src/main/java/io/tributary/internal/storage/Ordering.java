package io.tributary.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.util.Date;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kinds of value that a range can be over. Each is written as bytes that sort as the values do, and none of which begins another. */
public enum Ordering {
    NUMBER(Number.class),
    TEXT(CharSequence.class),
    INSTANT(Instant.class, OffsetDateTime.class, ZonedDateTime.class, Date.class),
    DATE(LocalDate.class),
    DATE_TIME(LocalDateTime.class),
    TIME(LocalTime.class),
    MONTH(YearMonth.class),
    YEAR(Year.class),
    DURATION(Duration.class),
    CONSTANT(Enum.class);

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<Class<?>> types;

    Ordering(Class<?>... types) {
        this.types = List.of(types);
    }

    /** Null for a type that has no order here. */
    public static @Nullable Ordering of(Class<?> type) {
        return Stream.of(values())
                .filter(order -> order.types.stream().anyMatch(one -> one.isAssignableFrom(type)))
                .findFirst()
                .orElse(null);
    }

    @SuppressWarnings({"EnumOrdinal", "JavaUtilDate"})
    public byte[] encode(Object value) {
        return switch (this) {
            case NUMBER -> number((Number) value);
            case TEXT -> text(value.toString());
            case INSTANT -> {
                Instant instant = value instanceof Timestamp exact
                        ? exact.toInstant()
                        : value instanceof Date date
                                ? Instant.ofEpochMilli(date.getTime())
                                : Instant.from((TemporalAccessor) value);
                yield pair(instant.getEpochSecond(), instant.getNano());
            }
            case DATE -> pair(((LocalDate) value).toEpochDay(), 0);
            case DATE_TIME -> INSTANT.encode(((LocalDateTime) value).toInstant(ZoneOffset.UTC));
            case TIME -> pair(((LocalTime) value).toNanoOfDay(), 0);
            case MONTH -> DATE.encode(((YearMonth) value).atDay(1));
            case YEAR -> pair(((Year) value).getValue(), 0);
            case DURATION -> pair(((Duration) value).toSeconds(), ((Duration) value).toNanosPart());
            case CONSTANT -> pair(((Enum<?>) value).ordinal(), 0);
        };
    }

    /** What {@link #encode} was given, for a person to read. */
    public String shown(byte[] bytes) {
        if (this == NUMBER && bytes.length > 1) {
            boolean isNegative = (bytes[0] & 0xFF) < 0x80;
            byte[] plain = isNegative ? inverted(bytes) : bytes;
            String digits = new String(plain, 1 + Integer.BYTES, plain.length - 2 - Integer.BYTES, UTF_8);
            return new BigDecimal((isNegative ? "-0." : "0.") + digits)
                    .scaleByPowerOfTen(ByteBuffer.wrap(plain).getInt(1) ^ Integer.MIN_VALUE)
                    .toPlainString();
        }
        long major = bytes.length < Long.BYTES ? 0 : ByteBuffer.wrap(bytes).getLong() ^ Long.MIN_VALUE;
        return switch (this) {
            case NUMBER -> bytes[0] == (byte) 0x80 ? "0" : "infinity";
            case TEXT -> new String(bytes, UTF_8).replaceAll("\\p{Cntrl}", "");
            case INSTANT, DATE_TIME ->
                Instant.ofEpochSecond(major, ByteBuffer.wrap(bytes).getInt(Long.BYTES))
                        .toString();
            case DATE, MONTH -> LocalDate.ofEpochDay(major).toString();
            case TIME -> LocalTime.ofNanoOfDay(major).toString();
            case YEAR, DURATION, CONSTANT -> Long.toString(major);
        };
    }

    /** Turns the order around. */
    public static byte[] inverted(byte[] bytes) {
        byte[] inverted = new byte[bytes.length];
        for (int index = 0; index < bytes.length; index++) {
            inverted[index] = (byte) ~bytes[index];
        }
        return inverted;
    }

    private static byte[] pair(long major, int minor) {
        return ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                .putLong(major ^ Long.MIN_VALUE)
                .putInt(minor)
                .array();
    }

    /** As {@link String#compareTo} has it. */
    private static byte[] text(String text) {
        ByteBuffer bytes = ByteBuffer.allocate(3 * text.length() + 1);
        text.chars().forEach(unit -> bytes.put((byte) 1).putChar((char) unit));
        return bytes.array();
    }

    /** The sign, the place of the first digit, and the digits without trailing zeros, so that equal numbers of any type are the same. */
    private static byte[] number(Number number) {
        if ((number instanceof Double || number instanceof Float) && Double.isInfinite(number.doubleValue())) {
            return new byte[] {(byte) (number.doubleValue() < 0 ? 0 : 0xFF)};
        }
        boolean isWhole = number instanceof Long || number instanceof Integer;
        BigDecimal decimal = isWhole
                ? BigDecimal.valueOf(number.longValue())
                : number instanceof BigDecimal given ? given : new BigDecimal(number.toString());
        if (decimal.signum() == 0) {
            return new byte[] {(byte) 0x80};
        }
        String digits = isWhole
                ? Long.toUnsignedString(Math.abs(number.longValue()))
                : decimal.unscaledValue().abs().toString();
        int length = digits.length();
        while (digits.charAt(length - 1) == '0') {
            length--;
        }
        ByteBuffer bytes = ByteBuffer.allocate(length + 6)
                .put((byte) 0xC0)
                .putInt(Math.subtractExact(digits.length(), decimal.scale()) ^ Integer.MIN_VALUE);
        for (int index = 0; index < length; index++) {
            bytes.put((byte) digits.charAt(index));
        }
        return decimal.signum() > 0 ? bytes.array() : inverted(bytes.array());
    }
}
