package io.tributary.sample;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;

/** Keeps each customer's totals right through amendments and cancellations. */
@Configuration(proxyBeanMethods = false)
@Profile("!client")
class TotalsAggregate {

    @Bean
    KeyValueMapper<String, Order, @Nullable String> payingCustomer() {
        return (orderId, order) -> order.cancelled() ? null : order.customerId();
    }

    @Bean
    @TableAggregate(from = "orders", groupMapper = "payingCustomer", to = "customer-totals")
    TableAggregator<String, Order, Totals> customerTotals() {
        return TableAggregator.of(() -> Totals.ZERO, Totals::plus, Totals::minus);
    }
}
