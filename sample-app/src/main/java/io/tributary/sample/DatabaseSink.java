package io.tributary.sample;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.function.StreamFunction;
import java.math.BigDecimal;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Keeps the sales of each country in the database. */
@Configuration(proxyBeanMethods = false)
@Profile("!client")
class DatabaseSink {

    @Bean
    @StreamFunction(from = "orders-enriched")
    Predicate<EnrichedOrder> priced() {
        return order -> order.net() != null;
    }

    @Bean
    @TableAggregate(after = "priced", groupBy = "customer.country")
    TableAggregator<String, EnrichedOrder, BigDecimal> salesByCountry() {
        return TableAggregators.sum(EnrichedOrder::net);
    }

    @Bean
    @StreamFunction(after = "salesByCountry")
    BiConsumer<String, @Nullable BigDecimal> saveSales(JdbcClient database) {
        return (country, sales) -> {
            if (sales == null) {
                database.sql("delete from sales where country = ?")
                        .params(country)
                        .update();
            } else {
                database.sql("merge into sales values (?, ?)")
                        .params(country, sales)
                        .update();
            }
        };
    }
}
