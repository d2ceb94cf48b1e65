package io.tributary.function.internal;

import io.tributary.function.StreamFunction;
import io.tributary.plan.internal.StepBean;
import io.tributary.plan.internal.StepKind;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.DropReason;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.topology.internal.Step;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.shape.Emitter;
import io.tributary.topology.internal.shape.ResultShape;
import io.tributary.topology.internal.shape.ShapeSettings;
import io.tributary.topology.internal.shape.ShapedStep;
import io.tributary.topology.internal.shape.Unwrapping;
import io.tributary.view.internal.Views;
import java.util.List;

/** A declared function or filter. */
public final class FunctionStep implements ShapedStep {
    private final StepSpec spec;
    private final Signature signature;
    private final ResultShape results;
    private final Views views;

    private FunctionStep(StepSpec spec, Signature signature, ResultShape results, Views views) {
        this.views = views;
        this.spec = spec;
        this.signature = signature;
        this.results = results;
    }

    public static StepKind<Step> kind(Views views) {
        return new StepKind<>(
                "Function", "functions", StreamFunction.class, ShapeSettings.ALTERNATIVES, List.of(), bean -> {
                    FunctionSettings settings = bean.settings(FunctionSettings.class);
                    Step step = declare(bean, settings, views);
                    Views.check(step.spec(), settings.onDelete());
                    return step;
                });
    }

    private static Step declare(StepBean bean, FunctionSettings settings, Views views) {
        Signature signature = Signature.of(bean, settings);
        if (SinkStep.fits(signature, bean, settings)) {
            return SinkStep.declare(bean, signature, settings);
        }
        Unwrapping unwrapping =
                Unwrapping.of(bean, settings, signature.isFilter() ? signature.value() : signature.returned());
        ResultShape results = ResultShape.of(
                bean,
                settings,
                signature.key(),
                unwrapping,
                signature.isFilter() ? unwrapping.element() : signature.valueOf(unwrapping.element(), bean));
        return new FunctionStep(
                bean.spec(settings, results.keyType(signature.key()), signature.value(), results.type()),
                signature,
                results,
                views);
    }

    @Override
    public StepSpec spec() {
        return spec;
    }

    @Override
    public ResultShape results() {
        return results;
    }

    @Override
    public boolean keepsValues() {
        return signature.isFilter() && results.unwrapping().element().equals(signature.value());
    }

    @Override
    public void wire(StepNode node) {
        views.process(
                node,
                results,
                signature.takesRecord(),
                (task, emitter) -> arrived -> process(task.codecs().decode(arrived), emitter));
    }

    private Outcome process(StepRecord record, Emitter emitter) {
        if (record.value() == null) {
            return signature.withoutCall(record, () -> emitter.delete(record));
        }
        return signature.outcome(record, emitter::collect, returned -> {
            if (returned == null) {
                emitter.discard(record, DropReason.FILTERED);
            } else {
                emitter.emit(record, returned, signature::toRecord);
            }
        });
    }
}
