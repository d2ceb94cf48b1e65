package io.tributary.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.aggregate.FinishingAggregator;
import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.aggregate.Trades;
import io.tributary.aggregate.Trades.Totals;
import io.tributary.aggregate.Trades.Trade;
import io.tributary.aggregate.ValueCounts;
import io.tributary.function.StreamFunction;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import io.tributary.testing.Shop.Customer;
import io.tributary.testing.Shop.Order;
import io.tributary.topology.Steps;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

/** The manual's snippets that the sample does not have. */
class SnippetTests {

    @Test
    void theyDoWhatTheManualSays() {
        try (Driver driver = App.offline(Snippets.class).drive()) {
            driver.send("customers", "c1", Shop.ADA)
                    .send("orders", "o1", "{\"customerId\":\"c1\",\"quantity\":100}")
                    .send("orders", "o2", Shop.order("c1"));
            driver.send("trades", "t1", Trades.trade("a", 9))
                    .send("trades", "t2", Trades.trade("a", 4))
                    .send("trades", "t1", null);

            assertThat(driver.pairs("order-sizes")).containsExactly("o1=bulk", "o2=single");
            assertThat(driver.pairs("bulk-buyers")).containsExactly("o1=Ada");
            assertThat(Message.latest(driver.read("account-totals"))).containsEntry("a", Trades.totals(1, 4));
            assertThat(driver.records("largest-trades"))
                    .extracting(record -> ByteBuffer.wrap(record.value()).getLong())
                    .containsExactly(9L, 9L, 4L);
        }
    }

    static class Snippets {
        @Bean
        @StreamFunction(from = "orders", to = "order-sizes")
        Function<Order, String> size() {
            return order -> order.quantity() > 99 ? "bulk" : "single";
        }

        @Bean
        KStream<String, String> bulkBuyers(Steps steps, GlobalTables tables) {
            KStream<String, Order> bulk = steps.source("orders", String.class, Order.class)
                    .filter((id, order) -> order != null && order.quantity() > 99);
            KStream<String, String> names = tables.table("customers", String.class, Customer.class)
                    .join(
                            bulk,
                            (id, order) -> order.customerId(),
                            (id, customerId, order, customer) -> customer.name());
            names.to("bulk-buyers", Produced.with(Serdes.String(), Serdes.String()));
            return names;
        }

        @Bean
        @TableAggregate(from = "trades", groupBy = "accountId", to = "account-totals")
        TableAggregator<String, Trade, Totals> accountTotals() {
            return TableAggregator.of(() -> Totals.ZERO, Totals::plus, Totals::minus);
        }

        @Bean
        @TableAggregate(from = "trades", groupBy = "accountId", to = "largest-trades")
        FinishingAggregator<String, Trade, ValueCounts<Long>, Long> largestTrade() {
            return TableAggregators.max(Trade::amount);
        }
    }
}
