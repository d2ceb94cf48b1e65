package io.tributary.function.internal;

import io.tributary.internal.Text;
import io.tributary.internal.Types;
import io.tributary.plan.internal.DeleteRule;
import io.tributary.plan.internal.StepBean;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.DropReason;
import io.tributary.runtime.internal.StepLogic;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.topology.OnDelete;
import io.tributary.topology.internal.Step;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.rows.ClaimedSink;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A declared function that has no results, and ends its chain. */
record SinkStep(StepSpec spec, Signature signature, DeleteRule deletes) implements Step {

    /** A function that gives {@code Void} is a sink too, which is how one returns a future, unless it names a topic. */
    static boolean fits(Signature signature, StepBean bean, FunctionSettings settings) {
        return signature.form() == Consumer.class
                || signature.form() == BiConsumer.class
                || (!signature.isFilter()
                        && Types.isVoid(bean.awaited(signature.returned()))
                        && Text.orNull(settings.to()) == null);
    }

    static SinkStep declare(StepBean bean, Signature signature, FunctionSettings settings) {
        if (settings.flatten()
                || !settings.routes().isEmpty()
                || Stream.of(settings.to(), settings.newKey(), settings.newKeyMapper(), settings.routeBy())
                        .anyMatch(set -> Text.orNull(set) != null)) {
            throw bean.invalid(
                    "is a sink, which has no results to write, split, re-key or route.",
                    "Remove to, flatten, newKey and routeBy, or declare it as a Function.");
        }
        boolean takesKey = signature.key() != null;
        if (settings.onDelete() == OnDelete.PASS && !takesKey) {
            throw bean.invalid(
                    "has onDelete = PASS, but does not take the key, which is all that a delete has.",
                    "Declare it as a BiConsumer<K, V>.");
        }
        return new SinkStep(
                bean.spec(settings, signature.key(), signature.value(), null),
                signature,
                switch (settings.onDelete()) {
                    case PASS -> DeleteRule.ALWAYS;
                    case DROP -> DeleteRule.NEVER;
                    case AUTO ->
                        !takesKey
                                ? DeleteRule.CANNOT
                                : signature.takesNull(bean) ? DeleteRule.IF_FED : DeleteRule.IF_FED_BY_TABLE;
                });
    }

    @Override
    public void wire(StepNode node) {
        if (node.keepsClaims()) {
            ClaimedSink.wire(node, this::logic);
        } else {
            node.process(this::logic);
        }
    }

    private static boolean isDeleteFor(StepTask task, StepRecord record) {
        return task.followers().takeDeletes()
                && record.key() != null
                && (task.flow().isRows() || !task.codecs().isSibling(record));
    }

    private StepLogic logic(StepTask task) {
        return arrived -> {
            StepRecord record = task.codecs().decode(arrived);
            if (record.value() == null && !isDeleteFor(task, record)) {
                return signature.withoutCall(
                        record,
                        () -> task.drop(task.codecs().isSibling(record) ? DropReason.FILTERED : DropReason.NULL_VALUE));
            }
            return signature.outcome(record, returned -> returned, nothing -> task.passed());
        };
    }
}
