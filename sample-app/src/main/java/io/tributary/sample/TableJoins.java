package io.tributary.sample;

import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;

/** Adds the customer and the product to each order. The chain goes on in {@link TaskHook}. */
@Configuration(proxyBeanMethods = false)
@Profile("!client")
class TableJoins {

    @Bean
    @GlobalJoin(from = "orders", table = "customers", mappedKey = "customerId")
    ValueJoinerWithStreamAndMappedKey<String, String, Order, Customer, CustomerOrder> withCustomer() {
        return (orderId, customerId, order, customer) -> new CustomerOrder(order, customer);
    }

    @Bean
    @GlobalJoin(after = "withCustomer", table = "products", mappedKey = "order.productId", type = JoinType.LEFT)
    ValueJoinerWithStreamAndMappedKey<String, String, CustomerOrder, Product, EnrichedOrder> withProduct() {
        return (orderId, productId, order, product) -> EnrichedOrder.of(orderId, order, product);
    }
}
