package io.tributary.function.internal;

import io.tributary.function.StreamFunction;
import io.tributary.internal.Types;
import io.tributary.topology.internal.DropReason;
import io.tributary.topology.internal.Parcel;
import io.tributary.topology.internal.Step;
import io.tributary.topology.internal.StepBean;
import io.tributary.topology.internal.StepKind;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.StepSpec;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;

/** A declared function. */
public record FunctionStep(StepSpec spec, Shape shape) implements Step {

    public static StepKind kind() {
        return new StepKind("Function", "functions", StreamFunction.class, FunctionStep::declare);
    }

    private static FunctionStep declare(StepBean bean) {
        ResolvableType[] types = bean.as(Function.class, BiFunction.class).getGenerics();
        FunctionSettings settings = bean.settings(FunctionSettings.class);
        if (Stream.of(types).noneMatch(FunctionStep::isRecord)) {
            return types.length == 2
                    ? new FunctionStep(bean.spec(settings, null, types[0], types[1]), Shape.VALUE)
                    : new FunctionStep(bean.spec(settings, types[0], types[1], types[2]), Shape.KEY_AND_VALUE);
        }
        if (types.length != 2
                || !isRecord(types[0])
                || !isRecord(types[1])
                || !Types.same(types[0].getGeneric(0), types[1].getGeneric(0))) {
            throw bean.mistake(
                    "uses Kafka's Record, but not on both sides with one key type.",
                    "Declare it as Function<Record<K, V>, Record<K, R>>.");
        }
        return new FunctionStep(
                bean.spec(settings, types[0].getGeneric(0), types[0].getGeneric(1), types[1].getGeneric(1)),
                Shape.RECORD);
    }

    private static boolean isRecord(ResolvableType type) {
        return type.toClass() == Record.class;
    }

    @Override
    public void wire(StepNode node) {
        node.uses(spec.name());
        node.process(task -> {
            Object function = task.bean();
            return arrived -> {
                Parcel parcel = task.decode(arrived);
                Parcel result = parcel.value() == null ? null : task.call(parcel, () -> shape.apply(function, parcel));
                if (result != null) {
                    task.emit(result);
                } else {
                    task.drop(parcel.value() == null ? DropReason.NULL_VALUE : DropReason.FILTERED);
                }
            };
        });
    }

    /** What the bean's function takes. */
    enum Shape {
        VALUE,
        KEY_AND_VALUE,
        RECORD;

        @Nullable
        Parcel apply(Object function, Parcel parcel) {
            Object result = this == KEY_AND_VALUE
                    ? Types.<BiFunction<@Nullable Object, @Nullable Object, Object>>checked(function)
                            .apply(parcel.key(), parcel.value())
                    : Types.<Function<@Nullable Object, Object>>checked(function)
                            .apply(
                                    this == VALUE
                                            ? parcel.value()
                                            : new Record<>(
                                                    parcel.key(),
                                                    parcel.value(),
                                                    parcel.timestamp(),
                                                    parcel.headers()));
            if (this != RECORD || !(result instanceof Record<?, ?> record)) {
                return result == null ? null : parcel.withValue(result);
            }
            Assert.state(
                    Objects.deepEquals(record.key(), parcel.key()),
                    "A function may not change the key. Do that in hand-written DSL, on Steps.output");
            return new Parcel(parcel.origin(), parcel.key(), record.value(), record.timestamp(), record.headers());
        }
    }
}
