package io.tributary.serde;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.join.GlobalJoin;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.springframework.context.annotation.Bean;

/** Orders joined to a database's customers, and the customers' credit by whether they are active. */
class Customers {

    @Bean
    @GlobalJoin(from = "${app}-orders", table = "${table}", mappedKey = "customerId", to = "${app}-joined")
    ValueJoiner<Order, Customer, Customer> withCustomer() {
        return (order, customer) -> customer;
    }

    @Bean
    @TableAggregate(from = "${rows}", groupBy = "isActive", to = "${app}-credit")
    TableAggregator<Boolean, Customer, BigDecimal> credit() {
        return TableAggregators.sum(Customer::creditLimit);
    }

    record Order(Integer customerId) {}

    record Customer(
            int id,
            String fullName,
            BigDecimal creditLimit,
            boolean isActive,
            LocalDate birthDate,
            Instant createdAt) {}
}
