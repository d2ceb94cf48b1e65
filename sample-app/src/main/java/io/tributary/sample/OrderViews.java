package io.tributary.sample;

import org.apache.kafka.streams.kstream.ValueJoiner;
import org.jspecify.annotations.Nullable;
import io.tributary.join.JoinType;
import io.tributary.join.GlobalJoin;
import org.springframework.context.annotation.Profile;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Keeps each order as customers see it. What was charged stays as it was, and the name follows the customer's row. */
@Configuration(proxyBeanMethods = false)
@Profile("!client")
class OrderViews {

 @Bean
 @GlobalJoin(from = "orders-enriched", table = "customers", mappedKey = "order.customerId", type = JoinType.LEFT, follow = true, pipeline = "views", to = "order-views")
 ValueJoiner<EnrichedOrder, @Nullable Customer, EnrichedOrder> withName() {
  return (order, customer) -> customer == null ? order : order.renamed(customer.name());
 }
}
