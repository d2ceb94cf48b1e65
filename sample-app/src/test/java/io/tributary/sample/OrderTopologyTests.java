package io.tributary.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.test.Scenario;
import io.tributary.test.TributaryTest;
import io.tributary.topology.Steps;
import java.io.File;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceInitializationAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcClientAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.context.annotation.Import;

// An in-memory database outlives its context, so these sales would be seen by the next test class.
@TributaryTest(properties = "spring.datasource.url=jdbc:h2:mem:topology;DB_CLOSE_DELAY=-1;USER=sa")
@Import(RiskService.class)
@ImportAutoConfiguration({
    DataSourceAutoConfiguration.class,
    DataSourceInitializationAutoConfiguration.class,
    JdbcTemplateAutoConfiguration.class,
    JdbcClientAutoConfiguration.class
})
class OrderTopologyTests {
    @Autowired
    Scenario scenario;

    @Test
    void anOrderWaitsForItsCustomer() {
        scenario.send("products", "p-1", new Product("Tea", new BigDecimal("10")));
        scenario.send("orders", "o-1", new Order("c-1", "p-1", 2, false));
        assertThat(scenario.values("orders-enriched", EnrichedOrder.class)).isEmpty();

        scenario.send("customers", "c-1", new Customer("Cafe", "NL"));
        assertThat(scenario.values("orders-enriched", EnrichedOrder.class))
                .extracting(EnrichedOrder::tax)
                .containsExactly(new BigDecimal("4.20"));
        assertThat(scenario.values("invoice-lines-nl", InvoiceLine.class))
                .extracting(InvoiceLine::id)
                .containsExactly("o-1/goods", "o-1/tax");
    }

    @Test
    void renamingACustomerChangesTheirOrders() {
        scenario.send("customers", "c-1", new Customer("Cafe", "NL"))
                .send("orders", "o-1", new Order("c-1", "p-1", 2, false));
        scenario.send("customers", "c-1", new Customer("Grand Cafe", "NL"));
        assertThat(scenario.values("order-views", EnrichedOrder.class))
                .extracting(order -> order.customer().name())
                .containsExactly("Cafe", "Grand Cafe");
    }

    @Test
    void anOrderWithNoCustomerIsADeadLetterAfterFiveSeconds() {
        scenario.send("orders", "o-1", new Order("nobody", "p-1", 2, false)).advance(Duration.ofSeconds(5));

        assertThat(scenario.deadLetters()).extracting(DeadLetter::reason).containsExactly(DeadLetterReason.MISS);
    }

    @Test
    void anUnpaidOrderExpires() {
        scenario.send("customers", "c-1", new Customer("Cafe", "NL"));
        Stream.of("paid", "unpaid")
                .forEach(id -> scenario.send("order-commands", id, new PlaceOrder("c-1", "p-1", 2, false, false)));

        scenario.advance(Duration.ofMinutes(29))
                .send("order-commands", "paid", PlaceOrder.PAYMENT)
                .advance(Duration.ofMinutes(1));

        assertThat(scenario.values("orders", Order.class))
                .extracting(Order::cancelled)
                .containsExactly(false, false, true);
    }

    @Test
    void thePlanIsAsReviewed(@Autowired Steps steps) {
        assertThat(steps.plan()).isEqualTo(contentOf(new File("src/test/resources/plan.txt")));
    }
}
