package io.tributary.sample;

import io.tributary.serde.TopicSerdes;
import io.tributary.table.GlobalTables;
import java.time.Duration;
import org.springframework.context.annotation.Profile;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** Writes customers, products, exchange rates and weight bands. A request returns once this instance's joins can see the row. */
@RestController
@Profile("!client")
class ReferenceData {

    private final KafkaTemplate<String, byte[]> kafka;
    private final TopicSerdes serdes;
    private final GlobalTables tables;

    ReferenceData(KafkaTemplate<String, byte[]> kafka, TopicSerdes serdes, GlobalTables tables) {
        this.kafka = kafka;
        this.serdes = serdes;
        this.tables = tables;
    }

    @PutMapping("/customers/{id}")
    Customer putCustomer(@PathVariable String id, @RequestBody Customer customer) {
        return put("customers", id, Customer.class, customer);
    }

    @PutMapping("/products/{id}")
    Product putProduct(@PathVariable String id, @RequestBody Product product) {
        return put("products", id, Product.class, product);
    }

    @PutMapping("/rates/{id}")
    Rate putRate(@PathVariable String id, @RequestBody Rate rate) {
        return put("rates", id, Rate.class, rate);
    }

    @PutMapping("/bands/{id}")
    Parcels.Band putBand(@PathVariable String id, @RequestBody Parcels.Band band) {
        return put("bands", id, Parcels.Band.class, band);
    }

    private <T> T put(String topic, String id, Class<T> type, T row) {
        kafka.send(topic, id, serdes.value(topic, type).serializer().serialize(topic, row))
                .join();
        tables.table(topic, String.class, type).awaitCurrent(Duration.ofSeconds(10));
        return row;
    }
}
