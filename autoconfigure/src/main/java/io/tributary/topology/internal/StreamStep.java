package io.tributary.topology.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.Types;
import io.tributary.plan.internal.CallPolicy;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.Codec;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;

/** The step that takes the records of a {@link KStream} bean, for the steps that come after it. */
public record StreamStep(StepSpec spec, Supplier<KStream<Object, Object>> stream) implements Step {

    /** Null if there is no such bean. It is created only when the step is wired. */
    public static @Nullable Step of(String name, ConfigurableListableBeanFactory beans) {
        ResolvableType type =
                beans.containsBean(name) ? Types.ofBean(beans, name).as(KStream.class) : ResolvableType.NONE;
        if (type.resolve() == null) {
            return null;
        }
        StepSpec spec = new StepSpec(
                name,
                "Stream",
                DslStep.settings(null, null),
                type.getGeneric(0),
                type.getGeneric(1),
                type.getGeneric(1),
                List.of(),
                CallPolicy.PLAIN);
        if (type.hasUnresolvableGenerics()) {
            throw spec.invalid(
                    "is declared as " + type + ", which leaves types unknown.",
                    "Write out both type arguments in the @Bean method's return type.");
        }
        return new StreamStep(spec, () -> Types.checked(beans.getBean(name)));
    }

    @Override
    public boolean isFedByDsl() {
        return true;
    }

    /** A record has no bytes so far. Its key is compared by them, and a dead letter shows both. */
    @Override
    public void wire(StepNode node) {
        String topic = node.planned().sourceTopic();
        Codec keys = node.codecs().keys(topic, requireNonNull(spec.keyType()));
        Codec values = node.codecs().values(topic, spec.valueType());
        node.process(task -> record -> {
            SourceRecord bare = record.source();
            SourceRecord source = RecordFailure.guard(
                    DeadLetterReason.UNWRITABLE_OUTPUT,
                    () -> new SourceRecord(
                            bare.topic(),
                            bare.partition(),
                            bare.offset(),
                            bare.timestamp(),
                            keys.encode(record.key()),
                            values.encode(record.value()),
                            bare.headers()));
            task.passed();
            task.forward(
                    record.withKey(record.key(), source.key(), record.headers()).withSource(source));
            return Outcome.Ended.NOT_CALLED;
        });
    }

    Input input(String topic) {
        return new Input(
                stream.get().process(() -> new Wrapper(topic), Named.as(topic)),
                List.of(topic),
                List.of(),
                StepRecord::of);
    }

    private static final class Wrapper extends ContextualProcessor<Object, Object, byte[], Object> {
        private final String name;

        Wrapper(String name) {
            this.name = name;
        }

        /** A record from a punctuator has no place in a topic. */
        @Override
        public void process(Record<Object, Object> record) {
            Optional<RecordMetadata> place = context().recordMetadata();
            Headers headers = HeaderSets.copyOf(record.headers());
            HeaderSets.removeValueType(headers);
            SourceRecord source = new SourceRecord(
                    place.map(RecordMetadata::topic).orElse(name),
                    place.map(RecordMetadata::partition).orElse(-1),
                    place.map(RecordMetadata::offset).orElse(-1L),
                    record.timestamp(),
                    null,
                    null,
                    headers.remove(HeaderSets.KEY_TYPE));
            context()
                    .forward(new Record<>(
                            null,
                            new StepRecord(source, null, record.key(), record.value(), record.timestamp(), headers),
                            record.timestamp(),
                            headers));
        }
    }
}
