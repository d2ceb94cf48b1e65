package io.tributary.command.internal;

import java.util.stream.Stream;
import org.apache.kafka.common.header.Headers;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.util.Assert;

/**
 * The names of the headers that address a reply. A server reads Spring Kafka's names as well.
 *
 * @param replyTopic Header that names the topic to answer on.
 * @param replyPartition Header that names the partition to answer on.
 * @param correlationId Header that ties a response to its call.
 */
public record ReplyHeaders(
        @DefaultValue(KafkaHeaders.REPLY_TOPIC) String replyTopic,
        @DefaultValue(KafkaHeaders.REPLY_PARTITION) String replyPartition,
        @DefaultValue(KafkaHeaders.CORRELATION_ID) String correlationId) {
    public ReplyHeaders {
        Assert.isTrue(
                Stream.of(replyTopic, replyPartition, correlationId)
                                .filter(name -> !name.isBlank())
                                .distinct()
                                .count()
                        == 3,
                "the three headers need three names");
    }

    public String topicIn(Headers command) {
        return command.lastHeader(replyTopic) != null ? replyTopic : KafkaHeaders.REPLY_TOPIC;
    }

    public String partitionIn(Headers command) {
        return command.lastHeader(replyPartition) != null ? replyPartition : KafkaHeaders.REPLY_PARTITION;
    }

    public String correlationIn(Headers record) {
        return record.lastHeader(correlationId) != null ? correlationId : KafkaHeaders.CORRELATION_ID;
    }

    public Headers removeFrom(Headers headers) {
        return headers.remove(replyTopic)
                .remove(replyPartition)
                .remove(correlationId)
                .remove(KafkaHeaders.REPLY_TOPIC)
                .remove(KafkaHeaders.REPLY_PARTITION)
                .remove(KafkaHeaders.CORRELATION_ID);
    }
}
