package io.tributary.serde.internal;

import io.tributary.internal.Types;
import io.tributary.serde.TopicSerdes;
import org.apache.kafka.common.serialization.Serde;
import org.springframework.core.ParameterizedTypeReference;

/** Gives the application the serdes of the steps. */
public record DefaultTopicSerdes(Codecs codecs) implements TopicSerdes {
    @Override
    public <T> Serde<T> key(String topic, ParameterizedTypeReference<T> type) {
        return codecs.keys(topic, Types.of(type)).asSerde();
    }

    @Override
    public <T> Serde<T> value(String topic, ParameterizedTypeReference<T> type) {
        return codecs.values(topic, Types.of(type)).asSerde();
    }
}
