package io.tributary.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import io.tributary.serde.TopicSerdes;
import io.tributary.topology.Steps;
import java.io.File;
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
            await().pollInSameThread().until(() -> {
                driver.advanceWallClockTime(Duration.ofMillis(100));
                return !enriched.isEmpty();
            });
            assertThat(enriched.readValue().tax()).isEqualTo("4.20");
            assertThat(driver.createOutputTopic("invoice-lines-nl", new StringDeserializer(), new StringDeserializer())
                            .readKeyValuesToMap())
                    .containsOnlyKeys("o-1/goods", "o-1/tax");
        }
    }

    @Test
    void thePlanIsAsReviewed(@Autowired Steps steps) {
        assertThat(steps.plan()).isEqualTo(contentOf(new File("src/test/resources/plan.txt")));
    }

    private <T> TestInputTopic<String, T> input(TopologyTestDriver driver, String topic, Class<T> type) {
        return driver.createInputTopic(
                topic, new StringSerializer(), serdes.value(topic, type).serializer());
    }
}
