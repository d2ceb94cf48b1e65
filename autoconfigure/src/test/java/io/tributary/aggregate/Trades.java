package io.tributary.aggregate;

import org.springframework.context.annotation.Bean;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/** Trades, totalled by account. The adder refuses the amount 13. */
public class Trades {

    public static String trade(String account, long amount) {
        return JsonMapper.shared().writeValueAsString(new Trade(account, amount));
    }

    public static String totals(long count, long sum) {
        return JsonMapper.shared().writeValueAsString(new Totals(count, sum));
    }

    static <K> TableAggregator<K, Trade, Totals> aggregator() {
        return TableAggregator.of(() -> Totals.ZERO, Totals::plus, Totals::minus);
    }

    @Bean
    @TableAggregate(from = "${app}-trades", groupBy = "accountId", to = "${app}-totals")
    TableAggregator<String, Trade, Totals> accountTotals() {
        return aggregator();
    }

    public record Trade(String accountId, Long amount) {}

    public record Totals(long count, long sum) {

        public static final Totals ZERO = new Totals(0, 0);

        public Totals plus(Trade trade) {
            Assert.state(trade.amount() != 13, "unlucky");
            return new Totals(count + 1, sum + trade.amount());
        }

        public Totals minus(Trade trade) {
            return new Totals(count - 1, sum - trade.amount());
        }
    }
}
