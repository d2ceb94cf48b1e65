package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.ShopApplication.CustomerOrder;
import com.example.ShopApplication.Order;
import io.tributary.test.Scenario;
import io.tributary.test.TributaryTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

@TributaryTest
class ShopTests {

    @Test
    void joinsAnOrderOnceAndKeepsItsViewRight(@Autowired Scenario scenario) {
        Order order = new Order("c-1", 2);
        scenario.sendRaw("customers", "c-1", PackagedJarIT.ROW)
                .send("orders", "o-1", order)
                .sendRaw("customers", "c-1", "{\"name\":\"Harbour Inn\"}");

        assertThat(scenario.values("orders-enriched", CustomerOrder.class))
                .containsExactly(new CustomerOrder(order, "Harbour Cafe"));
        assertThat(scenario.values("order-views", CustomerOrder.class))
                .extracting(CustomerOrder::customer)
                .containsExactly("Harbour Cafe", "Harbour Inn");
    }
}
