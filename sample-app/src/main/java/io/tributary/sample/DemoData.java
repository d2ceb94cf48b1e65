package io.tributary.sample;

import java.math.BigDecimal;
import java.time.Instant;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.stereotype.Component;

/** Fills the sample's own broker with a few rows and orders. */
@Component
@ConditionalOnBooleanProperty("sample.demo-data")
record DemoData(ReferenceData reference, OrderCommands orders) implements ApplicationRunner {

    @Override
    public void run(ApplicationArguments arguments) {
        reference.putCustomer("c-1", new Customer("Harbour Cafe", "NL"));
        reference.putCustomer("c-2", new Customer("Corner Shop", "DE"));
        reference.putRate("2020", new Rate(Instant.parse("2020-01-01T00:00:00Z"), new BigDecimal("1.10")));
        reference.putProduct("p-1", new Product("Green tea", new BigDecimal("4.50")));
        reference.putProduct("p-2", new Product("Teapot", new BigDecimal("24.00")));

        orders.amend("o-1", new OrderCommands.Request("c-1", "p-1", 3), null).join();
        orders.amend("o-2", new OrderCommands.Request("c-2", "p-2", 1), null).join();
        orders.amend("o-3", new OrderCommands.Request("c-1", "no-such-product", 2), null)
                .join();
        orders.amend("o-4", new OrderCommands.Request("no-such-customer", "p-1", 1), null)
                .join();
    }
}
