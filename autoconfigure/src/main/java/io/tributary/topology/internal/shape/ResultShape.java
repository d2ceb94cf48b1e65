package io.tributary.topology.internal.shape;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Text;
import io.tributary.plan.internal.DeleteRule;
import io.tributary.plan.internal.Flow;
import io.tributary.plan.internal.NewKeys;
import io.tributary.plan.internal.Output;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.StepBean;
import io.tributary.plan.internal.path.KeySelector;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.ResultWriter;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.rows.ClaimedTopics;
import io.tributary.topology.internal.rows.ProducedKeys;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.BaseStream;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.ResolvableType;
import org.springframework.messaging.Message;

/**
 * What a step has declared of its results.
 *
 * @param type the type of one result, out of any future, {@link Optional} or collection
 * @param newKey null if results keep their input's key
 */
public record ResultShape(
        ResolvableType type,
        Unwrapping unwrapping,
        @Nullable KeySelector newKey,
        @Nullable NewKeys newKeys,
        @Nullable Routes routes,
        DeleteRule deletes) {
    private static final Logger log = LoggerFactory.getLogger(ResultShape.class);

    /** The key's type is null if the bean does not declare it. */
    public static ResultShape of(
            StepBean bean,
            ShapeSettings settings,
            @Nullable ResolvableType key,
            Unwrapping unwrapping,
            ResolvableType type) {
        KeySelector newKey = KeySelector.of(
                bean,
                new KeySelector.Attribute("newKey", settings.newKey()),
                new KeySelector.Attribute("newKeyMapper", settings.newKeyMapper()),
                key,
                type,
                null);

        warnOfMistake(bean, type.toClass());
        String to = Text.orNull(settings.to());
        return new ResultShape(
                type,
                unwrapping,
                newKey,
                newKey == null
                        ? null
                        : new NewKeys(
                                newKey.type(),
                                to != null && bean.hasKeySerde(to) ? to : bean.unwrittenTopic(settings),
                                false),
                Routes.of(bean, settings, type),
                settings.follow()
                        ? DeleteRule.ALWAYS
                        : switch (settings.onDelete()) {
                            case PASS -> DeleteRule.ALWAYS;
                            case DROP -> DeleteRule.NEVER;
                            case AUTO -> DeleteRule.IF_WANTED;
                        });
    }

    /** The type of the input's key, which a mapper may declare where the step's own bean does not. */
    public @Nullable ResolvableType keyType(@Nullable ResolvableType declared) {
        return declared != null || newKey == null ? declared : newKey.recordKeyType();
    }

    /** Makes the emitter of each task. */
    public Function<StepTask, Emitter> wire(StepNode node) {
        Codecs codecs = node.codecs();
        List<ResultWriter> declared = node.planned().step().outputs().stream()
                .filter(Output.Named.class::isInstance)
                .map(output -> ResultWriter.of(node.planned(), node.sink(output.name()), codecs))
                .toList();
        Supplier<List<ResultWriter>> writers = node.onceAllTypesAreKnown(
                () -> declared.stream().map(writer -> forReaders(writer, node)).toList());
        Codec keys = newKeys == null ? null : codecs.keys(newKeys.topic(), newKeys.type());
        Flow flow = node.flow();
        LoggedStore produced = flow.remembers() ? node.state().mainStore(State.PRODUCED) : null;
        ClaimedTopics claimed =
                flow.givesClaims() && declared.size() > flow.eventTopics().size() ? ClaimedTopics.wire(node) : null;
        return task -> new Emitter(
                task,
                unwrapping,
                newKey == null
                        ? null
                        : new Emitter.Rekeying(newKey.factory().create(task::bean, codecs), requireNonNull(keys)),
                new Outputs(task, writers.get(), routes == null ? null : routes.chooser(task, codecs), claimed),
                produced == null ? null : new ProducedKeys(produced, task),
                null);
    }

    /** A key of no declared type passes as its bytes, unless this application would then fail to read it. */
    private static ResultWriter forReaders(ResultWriter writer, StepNode node) {
        Codecs codecs = node.codecs();
        String from = node.planned().resultKeyTopic();
        String to = writer.sink().topic();
        if (node.planned().resultKeyType() != null || codecs.haveSameKeyFormat(from, to)) {
            return writer;
        }
        return node.flows().withKeysOf(to).stream()
                .flatMap(topic -> codecs.typesOf(topic, true).stream())
                .filter(type -> type.toClass() != byte[].class && type.toClass() != Object.class)
                .findFirst()
                .map(type -> writer.recodingKeys(codecs.keys(from, type), codecs.keys(to, type)))
                .orElse(writer);
    }

    private static void warnOfMistake(StepBean bean, Class<?> type) {
        String advice = KeyValue.class.isAssignableFrom(type)
                ? "To change the key, return the value and set newKey or newKeyMapper."
                : BaseStream.class.isAssignableFrom(type)
                        ? "For a record of each element, set flatten = true."
                        : Message.class.isAssignableFrom(type)
                                ? "To set headers, use a Function<Record<K, V>, Record<K, R>>; to choose the topic, set routeBy."
                                : null;
        if (advice != null) {
            log.warn("{} returns a {}, which is written as one JSON value. {}", bean, type.getSimpleName(), advice);
        }
    }
}
