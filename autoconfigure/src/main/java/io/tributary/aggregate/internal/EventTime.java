package io.tributary.aggregate.internal;

import io.tributary.internal.StartupException;
import io.tributary.plan.internal.StepBean;
import io.tributary.plan.internal.path.PropertyPath;
import io.tributary.serde.internal.Codecs;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.util.Date;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;
import tools.jackson.databind.JsonNode;

/** Reads when an event happened, in milliseconds. */
final class EventTime {

    private static final List<Class<?>> TYPES = List.of(
            Instant.class,
            OffsetDateTime.class,
            ZonedDateTime.class,
            LocalDateTime.class,
            LocalDate.class,
            Date.class,
            Long.class);
    private static final Span PLAUSIBLE = new Span(
            Instant.parse("0001-01-01T00:00:00Z").toEpochMilli(),
            Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli() + 1);

    private final String text;
    private final PropertyPath path;
    private final ZoneId zone;

    EventTime(StepBean bean, String text, ResolvableType event, ZoneId zone) {
        this.text = text;
        this.zone = zone;
        this.path = new PropertyPath(
                text, event, (problem, remedy) -> bean.invalid("has at \"" + text + "\", " + problem, remedy));
        if (!path.isUntyped()
                && TYPES.stream()
                        .noneMatch(type -> type.isAssignableFrom(path.type().toClass()))) {
            throw bean.invalid(
                    "has at \"" + text + "\", a " + path.type() + ", which is no time.",
                    StartupException.oneOf(
                            TYPES.stream().map(Class::getSimpleName).toList()));
        }
    }

    /** The function throws for an event that has no time. */
    ToLongFunction<Object> reader(Codecs codecs) {
        Function<Object, Object> converter =
                path.isUntyped() ? codecs.converter(ResolvableType.forClass(Instant.class)) : Function.identity();
        return event -> {
            Object found = path.read(event);
            Assert.state(found != null, () -> "The event has no time in '" + text + "'");
            Object plain = found instanceof JsonNode node && node.isIntegralNumber() ? node.numberValue() : found;
            return plausible(
                    instantOf(plain instanceof Long || plain instanceof Integer ? plain : converter.apply(plain)));
        };
    }

    static long plausible(Instant time) {
        Assert.state(
                Math.abs(time.getEpochSecond()) < PLAUSIBLE.end() && PLAUSIBLE.contains(time.toEpochMilli()),
                () -> "The event's time is " + time + ", which is not within the years 1 to 9999");
        return time.toEpochMilli();
    }

    @SuppressWarnings("JavaUtilDate")
    private Instant instantOf(Object time) {
        if (time instanceof LocalDateTime local) {
            return local.atZone(zone).toInstant();
        }
        if (time instanceof LocalDate day) {
            return day.atStartOfDay(zone).toInstant();
        }
        return time instanceof TemporalAccessor zoned
                ? Instant.from(zoned)
                : Instant.ofEpochMilli(time instanceof Date date ? date.getTime() : ((Number) time).longValue());
    }
}
