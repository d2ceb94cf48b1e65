package io.tributary.topology.internal;

import io.tributary.internal.Types;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** The step that hands records to hand-written DSL. */
record Tap(StepSpec spec) implements Step {

    static Tap of(
            String name, @Nullable String from, @Nullable String after, ResolvableType key, ResolvableType value) {
        return new Tap(new StepSpec(
                name, "Hand-written DSL", new Source(true, RetrySettings.NONE, from, after), key, value, value));
    }

    @Override
    public void wire(StepNode node) {
        node.process(task -> parcel -> task.emit(task.decode(parcel)));
    }

    static <K, V> KStream<K, V> unwrap(StepNode node) {
        String name = node.name() + ".records";
        return node.feed(name).process(Unwrapper<K, V>::new, Named.as(name));
    }

    private record Source(
            boolean enabled,
            RetrySettings retry,
            @Nullable String from,
            @Nullable String after) implements StepSettings {}

    private static final class Unwrapper<K, V> extends ContextualProcessor<byte[], Object, K, V> {

        @Override
        public void process(Record<byte[], Object> record) {
            Parcel parcel = (Parcel) record.value();
            context()
                    .forward(new Record<>(
                            Types.<K>checked(parcel.key()),
                            Types.<V>checked(parcel.value()),
                            parcel.timestamp(),
                            parcel.headers()));
        }
    }
}
