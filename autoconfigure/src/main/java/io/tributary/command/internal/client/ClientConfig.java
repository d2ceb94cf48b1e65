package io.tributary.command.internal.client;

import io.tributary.command.internal.ResponseProperties;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * What a client needs to know. Kafka's settings are the application's own, under {@code spring.kafka}.
 *
 * @param connects false if the application was told not to touch the network at startup
 */
public record ClientConfig(
        String application,
        ClientProperties client,
        ResponseProperties responses,
        Duration startupTimeout,
        boolean connects,
        Supplier<Map<String, Object>> admin,
        Supplier<Map<String, Object>> producer,
        Supplier<Map<String, Object>> consumer) {

    Producer<byte[], byte[]> newProducer() {
        Map<String, Object> config = new HashMap<>(producer.get());
        config.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        config.putIfAbsent(ProducerConfig.LINGER_MS_CONFIG, 0);
        // One command goes at once, and many gather into a batch while the request before them is under way.
        config.putIfAbsent(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        config.put(
                ProducerConfig.MAX_BLOCK_MS_CONFIG, 500); // a call waits in such slices, so that it can end in between
        config.computeIfPresent(ProducerConfig.CLIENT_ID_CONFIG, (key, id) -> id + "-commands");
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    }

    KafkaConsumer<byte[], byte[]> newConsumer() {
        Map<String, Object> config = new HashMap<>(consumer.get());
        Stream.of(
                        ConsumerConfig.GROUP_ID_CONFIG,
                        ConsumerConfig.GROUP_INSTANCE_ID_CONFIG,
                        ConsumerConfig.FETCH_MIN_BYTES_CONFIG)
                .forEach(config::remove);
        config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        config.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        config.computeIfPresent(ConsumerConfig.CLIENT_ID_CONFIG, (key, id) -> id + "-responses-" + UUID.randomUUID());
        return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }
}
