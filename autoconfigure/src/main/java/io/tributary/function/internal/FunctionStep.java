package io.tributary.function.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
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
        ResolvableType[] types =
                bean.as(Function.class, BiFunction.class).getGenerics().clone();
        types[types.length - 1] = bean.awaited(types[types.length - 1]);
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

        node.processCalls((task, caller) -> arrived -> {
            StepRecord record = task.decode(arrived);
            if (record.value() == null) {
                task.drop(DropReason.NULL_VALUE);
                return;
            }
            caller.call(record, function -> shape.apply(function, record), returned -> {
                if (returned == null) {
                    task.drop(DropReason.FILTERED);
                } else {
                    task.emit(RecordFailure.guard(DeadLetterReason.STEP_FAILED, () -> shape.result(record, returned)));
                }
            });
        });
    }

    /** What the bean's function takes. */
    enum Shape {
        VALUE,
        KEY_AND_VALUE,
        RECORD;

        @Nullable
        Object apply(Object function, StepRecord record) {
            return this == KEY_AND_VALUE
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
        }

        StepRecord result(StepRecord record, Object result) {
            if (this != RECORD || !(result instanceof Record<?, ?> returned)) {
                return record.withValue(result);
            }
            Assert.state(
                    Objects.deepEquals(returned.key(), record.key()),
                    "A function may not change the key. Do that in hand-written DSL, on Steps.output");
            return new StepRecord(
                    record.source(),
                    record.keyBytes(),
                    record.key(),
                    returned.value(),
                    returned.timestamp(),
                    returned.headers());
        }
    }
}
