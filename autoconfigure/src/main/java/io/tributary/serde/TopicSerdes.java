package io.tributary.serde;

import org.apache.kafka.common.serialization.Serde;
import org.springframework.core.ParameterizedTypeReference;

/**
 * A bean that gives producers and tests the serdes that the steps use.
 *
 * <p>The first of these applies: {@code tributary.topics.<topic>.key-serde} or {@code .value-serde}; the topic's
 * {@code .format}; a {@code Serde<T>}
 * bean for the type; Kafka's own serde for strings, bytes, numbers and {@code UUID}; JSON. The serdes are shared and
 * already configured, so closing or configuring one has no effect.
 */
public interface TopicSerdes {

    /** The serde for a topic's keys. JSON keys are compact, in declaration order, and ignore {@code spring.jackson.*}. */
    <T> Serde<T> key(String topic, ParameterizedTypeReference<T> type);

    /** As {@link #key(String, ParameterizedTypeReference)}. */
    default <T> Serde<T> key(String topic, Class<T> type) {
        return key(topic, ParameterizedTypeReference.<T>forType(type));
    }

    /** The serde for a topic's values. JSON goes through Boot's mapper, and ignores unknown fields and type headers. */
    <T> Serde<T> value(String topic, ParameterizedTypeReference<T> type);

    /** As {@link #value(String, ParameterizedTypeReference)}. */
    default <T> Serde<T> value(String topic, Class<T> type) {
        return value(topic, ParameterizedTypeReference.<T>forType(type));
    }
}
