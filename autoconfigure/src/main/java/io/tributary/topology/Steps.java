package io.tributary.topology;

import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.streams.kstream.KStream;
import org.springframework.core.ParameterizedTypeReference;

/**
 * A bean that lets hand-written DSL on the shared {@code StreamsBuilder} read what the steps read and write. Use it
 * while beans are being created.
 *
 * <p>Records that cannot be decoded become dead letters, and null values pass. The streams have no default serdes, and
 * Kafka repartitions them before a grouping or a co-partitioned join, so give those operations their serdes.
 */
public interface Steps {

    /** The results of a step: for an aggregate its totals, and for a handler its events. Asking for them counts as consuming that step. */
    <K, V> KStream<K, V> output(
            String beanName, ParameterizedTypeReference<K> keyType, ParameterizedTypeReference<V> valueType);

    /** As {@link #output(String, ParameterizedTypeReference, ParameterizedTypeReference)}. */
    default <K, V> KStream<K, V> output(String beanName, Class<K> keyType, Class<V> valueType) {
        return output(
                beanName,
                ParameterizedTypeReference.<K>forType(keyType),
                ParameterizedTypeReference.<V>forType(valueType));
    }

    /** The records of a topic. It replaces {@code StreamsBuilder.stream} for any topic that a step reads too. */
    <K, V> KStream<K, V> source(
            String topic, ParameterizedTypeReference<K> keyType, ParameterizedTypeReference<V> valueType);

    /** As {@link #source(String, ParameterizedTypeReference, ParameterizedTypeReference)}. */
    default <K, V> KStream<K, V> source(String topic, Class<K> keyType, Class<V> valueType) {
        return source(
                topic,
                ParameterizedTypeReference.<K>forType(keyType),
                ParameterizedTypeReference.<V>forType(valueType));
    }

    /**
     * The plan as a stable text: each pipeline with its guarantee, and each step with its topics and state. A test that compares
     * it with a checked-in copy shows in review what a change will do. Ask once the application has started; no broker is needed.
     */
    default String plan() {
        throw new UnsupportedOperationException("Only Tributary's own Steps bean knows the plan");
    }

    /**
     * Every topic that the application needs, with its settings, for those who create topics beforehand. Ask once the application has started; no broker is
     * needed.
     *
     * @param partitions gives the partitions of a source, a table or an output by its name. Those of internal topics follow from them.
     */
    default List<NewTopic> topics(ToIntFunction<String> partitions) {
        throw new UnsupportedOperationException("Only Tributary's own Steps bean knows the topics");
    }
}
