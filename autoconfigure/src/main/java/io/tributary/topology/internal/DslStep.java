package io.tributary.topology.internal;

import io.tributary.internal.Types;
import io.tributary.plan.internal.CallPolicy;
import io.tributary.plan.internal.RetrySettings;
import io.tributary.plan.internal.StepSettings;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.DropReason;
import io.tributary.runtime.internal.Followers;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.List;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** The step that hands records to hand-written DSL. */
record DslStep(StepSpec spec) implements Step {

    static DslStep of(
            String name, @Nullable String from, @Nullable String after, ResolvableType key, ResolvableType value) {
        return new DslStep(new StepSpec(
                name, "Hand-written DSL", settings(from, after), key, value, value, List.of(), CallPolicy.PLAIN));
    }

    @Override
    public void wire(StepNode node) {
        node.process(task -> record -> {
            StepRecord decoded = task.codecs().decode(record);
            if (decoded.value() == null && task.codecs().isSibling(decoded)) {
                task.drop(DropReason.FILTERED);
            } else {
                task.passed();
                task.forward(decoded);
            }
            return Outcome.Ended.NOT_CALLED;
        });
    }

    static StepSettings settings(@Nullable String from, @Nullable String after) {
        return new Source(true, RetrySettings.NONE, from, after);
    }

    /** The step's results as plain keys and values. */
    static <K, V> KStream<K, V> typed(StepNode node) {
        String name = node.spec().id() + ".records";
        return node.feed(new Followers.Follower(name, node.planned(), false, true)).stream()
                .process(Unwrapper<K, V>::new, Named.as(name));
    }

    private record Source(
            boolean enabled,
            RetrySettings retry,
            @Nullable String from,
            @Nullable String after) implements StepSettings {}

    private static final class Unwrapper<K, V> extends ContextualProcessor<byte[], Object, K, V> {

        @Override
        public void process(Record<byte[], Object> input) {
            StepRecord record = (StepRecord) input.value();
            context()
                    .forward(new Record<>(
                            Types.<K>checked(record.key()),
                            Types.<V>checked(record.value()),
                            record.timestamp(),
                            record.headers()));
        }
    }
}
