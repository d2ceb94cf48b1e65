package io.tributary.sample;

import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;

/** Keeps each order as customers see it. What was charged stays as it was, and the name follows the customer's row. */
@Configuration(proxyBeanMethods = false)
@Profile("!client")
class FollowingView {

    @Bean
    @GlobalJoin(
            from = "orders-enriched",
            table = "customers",
            mappedKey = "order.customerId",
            type = JoinType.LEFT,
            follow = true,
            pipeline = "views",
            to = "order-views")
    ValueJoiner<EnrichedOrder, @Nullable Customer, EnrichedOrder> withName() {
        return (order, customer) -> customer == null ? order : order.renamed(customer.name());
    }
}
