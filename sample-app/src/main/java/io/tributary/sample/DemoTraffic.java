package io.tributary.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Steady orders and parcels on the sample's own broker. A few parcels fail, so that the console has something to show. */
@Component
@ConditionalOnBooleanProperty("sample.demo-data")
@EnableScheduling
class DemoTraffic {
    private static final Logger log = LoggerFactory.getLogger(DemoTraffic.class);

    private final KafkaTemplate<String, byte[]> kafka;
    private final OrderCommands orders;
    private final ReferenceData reference;
    private final AtomicInteger count = new AtomicInteger();
    private volatile boolean ready;

    DemoTraffic(KafkaTemplate<String, byte[]> kafka, OrderCommands orders, ReferenceData reference) {
        this.kafka = kafka;
        this.orders = orders;
        this.reference = reference;
    }

    @EventListener
    void begin(ApplicationReadyEvent event) {
        reference.putBand("light", new Parcels.Band(0, 10_000, new BigDecimal("6.95")));
        reference.putCustomer("regular", new Customer("Station Kiosk", "FR"));
        ready = true;
        String address = "http://127.0.0.1:"
                + event.getApplicationContext().getEnvironment().getProperty("local.server.port");
        log.info("The console is at {}/actuator/tributaryconsole, and {}/ mends the demo's failures", address, address);
    }

    @Scheduled(fixedRate = 500)
    @SuppressWarnings("FutureReturnValueIgnored")
    void send() {
        if (ready) {
            int number = count.incrementAndGet();
            String grams = number % 120 == 5
                    ? "\"heavy\""
                    : String.valueOf(number % 16 == 2 ? 12_000 + number % 999 : 100 + number % 9_000);
            kafka.send("parcels", "parcel-" + number, ("{\"grams\":" + grams + "}").getBytes(UTF_8));
            if (number % 4 == 0) {
                orders.amend("demo-" + number % 200, new OrderCommands.Request("regular", "p-1", 1 + number % 7), null);
            }
        }
    }
}
