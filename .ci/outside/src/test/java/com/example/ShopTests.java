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
    void joinsAnOrder(@Autowired Scenario scenario) {
        scenario.send("orders", "o-1", new Order(1, 2)).sendRaw("shop.public.customers", "{\"id\":1}", PackagedJarIT.ROW);

        assertThat(scenario.values("orders-enriched", CustomerOrder.class))
                .containsExactly(new CustomerOrder(new Order(1, 2), "Harbour Cafe"));
    }
}
