package io.tributary.serde.internal.json;

import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.util.Date;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The types of time that {@link Times} reads, and how each is made from a count or from a database's text. */
enum TimeType {
    INSTANT(Instant.class),
    OFFSET_DATE_TIME(OffsetDateTime.class),
    ZONED_DATE_TIME(ZonedDateTime.class),
    DATE(Date.class),
    TIMESTAMP(Timestamp.class),
    LOCAL_DATE_TIME(LocalDateTime.class),
    LOCAL_DATE(LocalDate.class),
    LOCAL_TIME(LocalTime.class),
    DURATION(Duration.class);

    private static final Instant FIRST = Instant.parse("-9999-01-01T00:00:00Z");
    private static final Instant LAST = Instant.parse("9999-12-31T23:59:59.999999999Z");
    private static final DateTimeFormatter WITH_OFFSET = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .parseLenient()
            .appendOffset("+HH", "Z")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private final Class<?> type;

    TimeType(Class<?> type) {
        this.type = type;
    }

    static @Nullable TimeType of(Class<?> type) {
        return Stream.of(values()).filter(time -> time.type == type).findFirst().orElse(null);
    }

    boolean countsFrom1970() {
        return this != LOCAL_DATE && this != LOCAL_TIME && this != DURATION;
    }

    /** Whether Jackson reads a number as this type by itself. */
    boolean hasDefaultUnit() {
        return this != LOCAL_DATE_TIME && this != LOCAL_TIME;
    }

    /** The time that long after 1970 in UTC, or after midnight. */
    Object after(Duration count) {
        return switch (this) {
            case DURATION -> count;
            case LOCAL_TIME -> LocalTime.ofNanoOfDay(count.toNanos());
            default -> at(Instant.EPOCH.plus(count));
        };
    }

    /** Reads a space in place of the T, a short offset, and the Z that Debezium puts after local times; or null. */
    @Nullable
    Object parse(String text) {
        if (text.equalsIgnoreCase("infinity") || text.equalsIgnoreCase("-infinity")) {
            return end(text.charAt(0) != '-');
        }
        String iso = text.strip()
                .replaceFirst("(?<=^.{10}) ", "T")
                .replaceFirst(" ?UTC$", "Z")
                .replaceFirst(" (?=[+-][0-9:]+$)", "");
        String local = iso.replaceFirst("Z$", "");
        try {
            return switch (this) {
                case LOCAL_DATE_TIME -> LocalDateTime.parse(local);
                case LOCAL_DATE -> LocalDate.parse(local);
                case LOCAL_TIME -> LocalTime.parse(local);
                case DURATION -> Duration.ofNanos(LocalTime.parse(local).toNanoOfDay());
                default -> at(WITH_OFFSET.parse(iso, OffsetDateTime::from).toInstant());
            };
        } catch (DateTimeException | IllegalArgumentException ex) {
            return null;
        }
    }

    boolean isPlausible(Object value) {
        Instant instant = switch (this) {
            case DATE, TIMESTAMP -> ((Date) value).toInstant();
            case LOCAL_DATE_TIME -> ((LocalDateTime) value).toInstant(ZoneOffset.UTC);
            case LOCAL_DATE -> ((LocalDate) value).atStartOfDay().toInstant(ZoneOffset.UTC);
            case LOCAL_TIME, DURATION -> Instant.EPOCH;
            default -> Instant.from((TemporalAccessor) value);
        };
        return !instant.isBefore(FIRST) && !instant.isAfter(LAST);
    }

    String example() {
        return switch (this) {
            case LOCAL_DATE_TIME -> "2026-01-02T03:04:05, without an offset";
            case LOCAL_DATE -> "2026-01-02";
            case LOCAL_TIME -> "03:04:05";
            case DURATION -> "PT3H4M";
            default -> "2026-01-02T03:04:05Z, with an offset";
        };
    }

    /** What PostgreSQL's JDBC driver gives for an infinite time. */
    private @Nullable Object end(boolean isLast) {
        LocalDateTime local = isLast ? LocalDateTime.MAX : LocalDateTime.MIN;
        return switch (this) {
            case INSTANT -> isLast ? Instant.MAX : Instant.MIN;
            case OFFSET_DATE_TIME -> isLast ? OffsetDateTime.MAX : OffsetDateTime.MIN;
            case ZONED_DATE_TIME -> local.atZone(ZoneOffset.UTC);
            case DATE, TIMESTAMP ->
                at(Instant.ofEpochMilli(isLast ? 9_223_372_036_825_200_000L : -9_223_372_036_832_400_000L));
            case LOCAL_DATE_TIME -> local;
            case LOCAL_DATE -> local.toLocalDate();
            case LOCAL_TIME, DURATION -> null;
        };
    }

    private Object at(Instant instant) {
        return switch (this) {
            case OFFSET_DATE_TIME -> instant.atOffset(ZoneOffset.UTC);
            case ZONED_DATE_TIME -> instant.atZone(ZoneOffset.UTC);
            case DATE -> Date.from(instant);
            case TIMESTAMP -> Timestamp.from(instant);
            case LOCAL_DATE_TIME -> LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
            default -> instant;
        };
    }
}
