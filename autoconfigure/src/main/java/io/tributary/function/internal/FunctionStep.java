package io.tributary.function.internal;

import io.tributary.function.StreamFunction;
import io.tributary.internal.Types;
import io.tributary.topology.internal.plan.StepBean;
import io.tributary.topology.internal.plan.StepKind;
import io.tributary.topology.internal.plan.StepSpec;
import io.tributary.topology.internal.task.DropReason;
import io.tributary.topology.internal.task.StepRecord;
import io.tributary.topology.internal.wiring.Step;
import io.tributary.topology.internal.wiring.StepNode;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;

/** A declared function. */
public record FunctionStep(StepSpec spec, Shape shape) implements Step {

    public static StepKind<Step> kind() {
        return new StepKind<>(
                "Function", "functions", StreamFunction.class, List.of(Set.of("from", "after")), FunctionStep::declare);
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
            throw bean.invalid(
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

        node.process(task -> {
            Object function = task.bean();
            return arrived -> {
                StepRecord record = task.decode(arrived);
                StepRecord result =
                        record.value() == null ? null : task.call(record, () -> shape.apply(function, record));
                if (result != null) {
                    task.emit(result);
                } else {
                    task.drop(record.value() == null ? DropReason.NULL_VALUE : DropReason.FILTERED);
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
        StepRecord apply(Object function, StepRecord record) {
            Object result = this == KEY_AND_VALUE
                    ? Types.<BiFunction<@Nullable Object, @Nullable Object, Object>>checked(function)
                            .apply(record.key(), record.value())
                    : Types.<Function<@Nullable Object, Object>>checked(function)
                            .apply(
                                    this == VALUE
                                            ? record.value()
                                            : new Record<>(
                                                    record.key(),
                                                    record.value(),
                                                    record.timestamp(),
                                                    record.headers()));
            if (this != RECORD || !(result instanceof Record<?, ?> returned)) {
                return result == null ? null : record.withValue(result);
            }
            Assert.state(
                    Objects.deepEquals(returned.key(), record.key()),
                    "A function may not change the key. Do that in hand-written DSL, on Steps.output");
            return new StepRecord(
                    record.source(), record.key(), returned.value(), returned.timestamp(), returned.headers());
        }
    }
}
