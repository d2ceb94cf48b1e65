package io.tributary.aggregate.internal;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/** The milliseconds from a start until before an end. */
record Span(long start, long end) {

    private static final long DAY = Duration.ofDays(1).toMillis();
    private static final long MONDAY = LocalDate.of(1970, 1, 5).toEpochDay();

    static boolean canAlign(Duration window) {
        return window.toMillis() % DAY == 0 || DAY % window.toMillis() == 0;
    }

    /** A window begins whenever the zone's clock shows a multiple of its length, or skips one. Whole weeks begin on a Monday. */
    static Span around(long time, Duration window, ZoneId zone) {
        long length = window.toMillis();
        if (length < DAY) {
            return new Span(startOf(time, length, zone.getRules()), endOf(time, length, zone.getRules()));
        }
        long day = LocalDate.ofInstant(Instant.ofEpochMilli(time), zone).toEpochDay();
        LocalDate first = LocalDate.ofEpochDay(day - Math.floorMod(day - MONDAY, window.toDays()));
        return new Span(
                first.atStartOfDay(zone).toInstant().toEpochMilli(),
                first.plusDays(window.toDays()).atStartOfDay(zone).toInstant().toEpochMilli());
    }

    boolean contains(long time) {
        return start <= time && time < end;
    }

    private static long startOf(long time, long length, ZoneRules rules) {
        long start = floor(time, length, rules);
        ZoneOffsetTransition change = rules.previousTransition(Instant.ofEpochMilli(time + 1));
        long changed = change == null ? Long.MIN_VALUE : change.getInstant().toEpochMilli();
        if (change == null || changed <= start) {
            return start;
        }
        return changed - start <= change.getDuration().toMillis() ? changed : startOf(changed - 1, length, rules);
    }

    private static long endOf(long time, long length, ZoneRules rules) {
        long end = floor(time, length, rules) + length;
        ZoneOffsetTransition change = rules.nextTransition(Instant.ofEpochMilli(time));
        long changes = change == null ? Long.MAX_VALUE : change.getInstant().toEpochMilli();
        if (changes > end) {
            return end;
        }
        return startOf(changes, length, rules) == changes ? changes : endOf(changes, length, rules);
    }

    private static long floor(long time, long length, ZoneRules rules) {
        return time
                - Math.floorMod(
                        time
                                + 1_000L
                                        * rules.getOffset(Instant.ofEpochMilli(time))
                                                .getTotalSeconds(),
                        length);
    }
}
