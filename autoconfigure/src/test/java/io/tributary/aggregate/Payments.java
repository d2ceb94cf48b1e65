package io.tributary.aggregate;

import io.tributary.function.Deduplicate;
import io.tributary.testing.App;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.json.JsonMapper;

/** Payments by card, for whichever steps a test switches on. */
public class Payments {

    static final Instant NOON = Instant.parse("2013-06-01T12:00:00Z");

    /** The settings are those of the step {@code spend}. */
    static App spending(App app, String... settings) {
        return app.with(Stream.of(settings)
                .map(setting -> "tributary.aggregates.spend." + setting)
                .toArray(String[]::new));
    }

    static String payment(String id, String card, long amount, Instant paidAt) {
        return JsonMapper.shared().writeValueAsString(new Payment(id, card, amount, paidAt));
    }

    @Bean
    @EventAggregate(from = "${app}-payments", groupBy = "card", to = "${app}-spend")
    TableAggregator<String, Payment, BigDecimal> spend() {
        return TableAggregators.sum(Payment::amount);
    }

    record Payment(String id, String card, long amount, Instant paidAt) {}

    /** The example in the manual. */
    static class Fraud {
        @Bean
        @Deduplicate(from = "web-payments,shop-payments", within = "24h")
        Function<Payment, String> once() {
            return Payment::id;
        }

        @Bean
        @EventAggregate(after = "once", groupBy = "card", last = "10m", at = "paidAt", to = "recent-spend")
        TableAggregator<String, Payment, BigDecimal> recentSpend() {
            return TableAggregators.sum(Payment::amount);
        }
    }
}
