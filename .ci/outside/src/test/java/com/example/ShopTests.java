package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.clients.consumer.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.kafka.test.utils.KafkaTestUtils;
import org.springframework.test.annotation.DirtiesContext;

@SpringBootTest(properties = {"spring.kafka.consumer.isolation-level=read-committed", "logging.level.root=warn"})
@EmbeddedKafka(topics = "orders-enriched")
@DirtiesContext
class ShopTests {

    @Autowired
    KafkaTemplate<String, String> kafka;

    @Autowired
    ConsumerFactory<String, String> consumers;

    @Test
    void joinsAnOrder(@Autowired EmbeddedKafkaBroker broker) {
        kafka.send("customers", "c-1", "{\"name\":\"Harbour Cafe\"}").join();
        kafka.send("orders", "o-1", "{\"customerId\":\"c-1\"}");

        try (Consumer<String, String> results = consumers.createConsumer("test", null)) {
            broker.consumeFromAnEmbeddedTopic(results, false, "orders-enriched");
            assertThat(KafkaTestUtils.getSingleRecord(results, "orders-enriched").value())
                    .contains("Harbour Cafe");
        }
    }
}
