package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.kafka.test.utils.KafkaTestUtils;

@EmbeddedKafka(topics = {"orders", "customers", "orders-enriched"})
class PackagedJarIT {

    static final String ROW = "{\"name\":\"Harbour Cafe\"}";

    @Test
    void joinsAnOrderInAotMode(EmbeddedKafkaBroker broker, @TempDir Path state) throws Exception {
        Map<String, Object> config = Map.of("bootstrap.servers", broker.getBrokersAsString(), "group.id", "test");
        try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>("customers", "c-1", ROW));
            producer.send(new ProducerRecord<>("orders", "o-1", "{\"customerId\":\"c-1\"}"));
        }
        Process jar = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Dspring.aot.enabled=true",
                        "-jar",
                        "target/shop.jar",
                        "--spring.kafka.bootstrap-servers=" + broker.getBrokersAsString(),
                        "--spring.kafka.streams.state-dir=" + state)
                .redirectErrorStream(true)
                .redirectOutput(new File("target/shop.log"))
                .start();
        try (var results = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
            broker.consumeFromAnEmbeddedTopic(results, false, "orders-enriched");
            assertThat(KafkaTestUtils.getSingleRecord(results, "orders-enriched").value())
                    .contains("Harbour Cafe");
            assertThat(jar.isAlive()).isTrue();
            assertThat(new File("target/shop.log")).content().contains("AOT-processed");
            assertThat(new File("target/classes/META-INF/native-image/com.example/shop/reachability-metadata.json"))
                    .content()
                    .contains("ShopApplication$CustomerOrder");
        } finally {
            jar.destroy();
            jar.waitFor();
        }
    }
}
