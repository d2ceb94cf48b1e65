package io.tributary.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.serde.TopicSerdes;
import java.math.BigDecimal;
import java.time.Duration;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TestOutputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;

@SpringBootTest(properties = "spring.kafka.streams.auto-startup=false")
class OrderTopologyTests {

    @Autowired
    StreamsBuilderFactoryBean streams;

    @Autowired
    TopicSerdes serdes;

    @Test
    void anOrderWaitsForItsCustomer() {
        try (TopologyTestDriver driver =
                new TopologyTestDriver(streams.getTopology(), streams.getStreamsConfiguration())) {
            TestOutputTopic<String, EnrichedOrder> enriched = driver.createOutputTopic(
                    "orders-enriched",
                    new StringDeserializer(),
                    serdes.value("orders-enriched", EnrichedOrder.class).deserializer());

            input(driver, "products", Product.class).pipeInput("p-1", new Product("Tea", new BigDecimal("10")));
            input(driver, "orders", Order.class).pipeInput("o-1", new Order("c-1", "p-1", 2, false));
            assertThat(enriched.isEmpty()).isTrue();

            input(driver, "customers", Customer.class).pipeInput("c-1", new Customer("Cafe", "NL"));
            driver.advanceWallClockTime(Duration.ofMillis(100));
            assertThat(enriched.readValue().tax()).isEqualTo("4.20");
        }
    }

    private <T> TestInputTopic<String, T> input(TopologyTestDriver driver, String topic, Class<T> type) {
        return driver.createInputTopic(
                topic, new StringSerializer(), serdes.value(topic, type).serializer());
    }
}
