package io.tributary.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Chooses open dead letters, oldest first. Immutable: each method gives a narrower query. */
public final class DeadLetterQuery {
    private final Criteria criteria;

    private DeadLetterQuery(Criteria criteria) {
        this.criteria = criteria;
    }

    /** Every open letter. */
    public static DeadLetterQuery all() {
        return new DeadLetterQuery(
                new Criteria(null, null, null, Instant.MIN, Instant.MAX, null, null, 0, Integer.MAX_VALUE));
    }

    /** Those of the step with this bean name, as it is or in dashes. */
    public DeadLetterQuery step(String name) {
        return with(name, criteria.reason, criteria.exception, criteria.key, criteria.ids);
    }

    /** Those with this reason. */
    public DeadLetterQuery reason(DeadLetterReason reason) {
        return with(criteria.step, reason, criteria.exception, criteria.key, criteria.ids);
    }

    /** Those whose exception has this class name, or with an empty text those that have none. */
    public DeadLetterQuery exception(String className) {
        return with(criteria.step, criteria.reason, className, criteria.key, criteria.ids);
    }

    /** Those whose record has this key, in UTF-8. */
    public DeadLetterQuery key(String key) {
        return key(key.getBytes(UTF_8));
    }

    /** Those whose record has this key. */
    public DeadLetterQuery key(byte[] key) {
        return with(criteria.step, criteria.reason, criteria.exception, key.clone(), criteria.ids);
    }

    /** Those with one of these {@link DeadLetter#id() ids}. */
    public DeadLetterQuery ids(String... ids) {
        return ids(List.of(ids));
    }

    /** Those with one of these {@link DeadLetter#id() ids}. */
    public DeadLetterQuery ids(Collection<String> ids) {
        return with(criteria.step, criteria.reason, criteria.exception, criteria.key, Set.copyOf(ids));
    }

    /** Those that failed at this time or later. */
    public DeadLetterQuery since(Instant time) {
        return within(time, criteria.before, criteria.skip, criteria.limit);
    }

    /** Those that failed before this time. */
    public DeadLetterQuery before(Instant time) {
        return within(criteria.since, time, criteria.skip, criteria.limit);
    }

    /** Without the first so many, for paging. */
    public DeadLetterQuery skip(int count) {
        return within(criteria.since, criteria.before, count, criteria.limit);
    }

    /** At most so many. */
    public DeadLetterQuery limit(int count) {
        return within(criteria.since, criteria.before, criteria.skip, count);
    }

    /** What has been asked for. */
    public Criteria criteria() {
        return criteria;
    }

    @Override
    public String toString() {
        return Stream.of(
                        "step " + printable(criteria.step),
                        "reason " + criteria.reason,
                        "exception " + printable(criteria.exception),
                        "ids " + (criteria.ids == null ? null : printable(new TreeSet<>(criteria.ids))),
                        criteria.key == null ? "key null" : "one key",
                        "since " + (criteria.since.equals(Instant.MIN) ? null : criteria.since),
                        "before " + (criteria.before.equals(Instant.MAX) ? null : criteria.before))
                .filter(part -> !part.endsWith(" null"))
                .collect(Collectors.joining(", ", "[", "]"));
    }

    private static String printable(@Nullable Object value) {
        return String.valueOf(value).replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?");
    }

    private DeadLetterQuery with(
            @Nullable String step,
            @Nullable DeadLetterReason reason,
            @Nullable String exception,
            byte @Nullable [] key,
            @Nullable Set<String> ids) {
        return new DeadLetterQuery(new Criteria(
                step, reason, exception, criteria.since, criteria.before, key, ids, criteria.skip, criteria.limit));
    }

    private DeadLetterQuery within(Instant since, Instant before, int skip, int limit) {
        Assert.isTrue(skip >= 0 && limit >= 0, "skip and limit must not be negative");
        return new DeadLetterQuery(new Criteria(
                criteria.step,
                criteria.reason,
                criteria.exception,
                since,
                before,
                criteria.key,
                criteria.ids,
                skip,
                limit));
    }

    /** The parts of a query. One that is null chooses any letter. */
    public record Criteria(
            @Nullable String step,
            @Nullable DeadLetterReason reason,
            @Nullable String exception,
            Instant since,
            Instant before,
            byte @Nullable [] key,
            @Nullable Set<String> ids,
            int skip,
            int limit) {}
}
