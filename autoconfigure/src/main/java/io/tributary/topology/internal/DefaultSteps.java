package io.tributary.topology.internal;

import io.tributary.internal.Types;
import io.tributary.topology.Steps;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.streams.kstream.KStream;
import org.springframework.core.ParameterizedTypeReference;

/**
 * Gives hand-written DSL its streams.
 *
 * @param wiring asked for on first use, since a bean that configures the Streams factory may itself inject {@link Steps}
 */
public record DefaultSteps(
        Supplier<StepWiring> wiring,
        Supplier<String> planText,
        Function<ToIntFunction<String>, List<NewTopic>> topicList)
        implements Steps {

    @Override
    public <K, V> KStream<K, V> output(
            String beanName, ParameterizedTypeReference<K> keyType, ParameterizedTypeReference<V> valueType) {
        return DslStep.typed(wiring.get()
                .add(
                        "output of " + beanName,
                        name -> DslStep.of(name, null, beanName, Types.of(keyType), Types.of(valueType))));
    }

    @Override
    public <K, V> KStream<K, V> source(
            String topic, ParameterizedTypeReference<K> keyType, ParameterizedTypeReference<V> valueType) {
        return DslStep.typed(wiring.get()
                .add("source " + topic, name -> DslStep.of(name, topic, null, Types.of(keyType), Types.of(valueType))));
    }

    @Override
    public String plan() {
        return planText.get();
    }

    @Override
    public List<NewTopic> topics(ToIntFunction<String> partitions) {
        return topicList.apply(partitions);
    }
}
