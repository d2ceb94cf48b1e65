package io.tributary.function.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.KotlinFunctions;
import io.tributary.internal.StartupException;
import io.tributary.internal.Types;
import io.tributary.plan.internal.StepBean;
import io.tributary.runtime.internal.BulkCode;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;

/**
 * What a function bean takes and returns, for one record.
 *
 * @param key null if it does not take the key
 */
record Signature(
        Class<?> form,
        boolean isKotlin,
        boolean takesRecord,
        @Nullable ResolvableType key,
        ResolvableType value,
        ResolvableType returned,
        Bulk bulk)
        implements BulkCode {

    static Signature of(StepBean bean, FunctionSettings settings) {
        ResolvableType type = bean.as(KotlinFunctions.and(
                1,
                2,
                Function.class,
                BiFunction.class,
                Predicate.class,
                BiPredicate.class,
                Consumer.class,
                BiConsumer.class));
        ResolvableType[] types = type.getGenerics();
        boolean isKotlin = KotlinFunctions.is(type);
        Class<?> form = !isKotlin ? type.toClass() : types.length == 2 ? Function.class : BiFunction.class;
        boolean takesKey = form == BiFunction.class || form == BiPredicate.class || form == BiConsumer.class;
        ResolvableType value = types[takesKey ? 1 : 0];
        ResolvableType returned = form == Function.class || form == BiFunction.class
                ? types[types.length - 1]
                : ResolvableType.forClass(Void.class);
        if (takesKey && isRecord(value)) {
            throw misusesRecord(bean);
        }
        Bulk bulk = Bulk.of(bean, settings, form, value);
        ResolvableType key = takesKey ? types[0] : bulk == Bulk.MAP ? Types.withoutWildcard(value.getGeneric(0)) : null;
        if (bulk != Bulk.NONE) {
            value = Types.withoutWildcard(value.getGeneric(bulk == Bulk.MAP ? 1 : 0));
            returned = bulk.oneOf(bean, returned);
        }
        if (bulk == Bulk.MAP && isRecord(value)) {
            throw misusesRecord(bean);
        }
        return isRecord(value)
                ? new Signature(form, isKotlin, true, value.getGeneric(0), value.getGeneric(1), returned, bulk)
                : new Signature(form, isKotlin, false, key, value, returned, bulk);
    }

    boolean isFilter() {
        return form == Predicate.class || form == BiPredicate.class;
    }

    /** Whether a bean that takes the key has declared the value as {@code @Nullable}. */
    boolean takesNull(StepBean bean) {
        return switch (bulk) {
            case MAP -> true;
            case LIST -> bean.isNullable(form, 0, 0, 1);
            case NONE -> takesRecord ? bean.isNullable(form, 0, 1) : bean.isNullable(form, 1);
        };
    }

    /** The type of a result's value, given the type of one result. */
    ResolvableType valueOf(ResolvableType result, StepBean bean) {
        if (takesRecord != isRecord(result)
                || (takesRecord && !Types.same(requireNonNull(key), result.getGeneric(0)))) {
            throw misusesRecord(bean);
        }
        return takesRecord ? result.getGeneric(1) : result;
    }

    /**
     * Has the bean called for a record.
     *
     * @param collect is given what the bean has returned for this record alone, on the same thread
     */
    Outcome outcome(StepRecord record, Function<Object, @Nullable Object> collect, Consumer<@Nullable Object> end) {
        if (bulk == Bulk.NONE) {
            return new Outcome.Call(
                    record,
                    bean -> {
                        Object result = call(bean, record, argumentFor(record));
                        return result == null ? null : collect.apply(result);
                    },
                    end);
        }
        if (bulk == Bulk.MAP && record.key() == null) {
            throw new RecordFailure(
                    DeadLetterReason.UNREADABLE_RECORD,
                    "The record has no key, so it has no place in the step's Map",
                    null,
                    null);
        }
        return new Outcome.Part(record, this, end);
    }

    /** Ends a record without the bean, in its turn. */
    Outcome withoutCall(StepRecord record, Runnable end) {
        if (bulk != Bulk.NONE) {
            return new Outcome.Part(record, null, nothing -> end.run());
        }
        end.run();
        return Outcome.Ended.NOT_CALLED;
    }

    @Override
    public @Nullable Object call(Object bean, List<StepRecord> records) {
        return call(
                bean,
                records.get(0),
                bulk == Bulk.MAP
                        ? Bulk.latestOf(records)
                        : records.stream().map(this::argumentFor).collect(Collectors.toCollection(ArrayList::new)));
    }

    @Override
    public List<?> split(@Nullable Object results, int records) {
        if (Types.isVoid(returned)) {
            return Collections.nCopies(records, null);
        }
        List<?> each = results == null ? List.of() : new ArrayList<>((List<?>) results);
        Assert.state(
                each.size() == records,
                () -> "The function gave " + each.size() + " results for " + records
                        + " records. It must give one for each, and null to filter one");
        return each;
    }

    private @Nullable Object argumentFor(StepRecord record) {
        return takesRecord
                ? new Record<>(record.key(), record.value(), record.timestamp(), record.headers())
                : record.value();
    }

    /** A filter gives the value or null, and a consumer null. */
    private @Nullable Object call(Object bean, StepRecord record, @Nullable Object argument) {
        if (isKotlin) {
            return form == Function.class
                    ? KotlinFunctions.call(bean, argument)
                    : KotlinFunctions.call(bean, record.key(), argument);
        }
        if (form == Function.class) {
            return Types.<Function<@Nullable Object, Object>>checked(bean).apply(argument);
        }
        if (form == BiFunction.class) {
            return Types.<BiFunction<@Nullable Object, @Nullable Object, Object>>checked(bean)
                    .apply(record.key(), argument);
        }
        if (isFilter()) {
            boolean passes = form == Predicate.class
                    ? Types.<Predicate<@Nullable Object>>checked(bean).test(argument)
                    : Types.<BiPredicate<@Nullable Object, @Nullable Object>>checked(bean)
                            .test(record.key(), argument);
            return passes ? record.value() : null;
        }
        if (form == Consumer.class) {
            Types.<Consumer<@Nullable Object>>checked(bean).accept(argument);
        } else {
            Types.<BiConsumer<@Nullable Object, @Nullable Object>>checked(bean).accept(record.key(), argument);
        }
        return null;
    }

    StepRecord toRecord(StepRecord input, @Nullable Object result) {
        if (!takesRecord || !(result instanceof Record<?, ?> returned)) {
            return input.withValue(result);
        }
        if (!Objects.deepEquals(returned.key(), input.key())) {
            throw new RecordFailure(
                    DeadLetterReason.STEP_FAILED,
                    new IllegalStateException(
                            "A function may not change the key of a Record. Set newKey or newKeyMapper"));
        }
        return new StepRecord(
                input.source(),
                input.keyBytes(),
                input.key(),
                returned.value(),
                returned.timestamp(),
                returned.headers());
    }

    private static boolean isRecord(ResolvableType type) {
        return type.toClass() == Record.class;
    }

    private static StartupException misusesRecord(StepBean bean) {
        return bean.invalid(
                "uses Kafka's Record, but not on both sides with one key type.",
                "Declare it as Function<Record<K, V>, Record<K, R>>.");
    }
}
