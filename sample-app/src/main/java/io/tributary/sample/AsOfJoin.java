package io.tributary.sample;

import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;

/** Converts an order at the rate of its time. The chain ends in {@link Publishing}. */
@Configuration(proxyBeanMethods = false)
@Profile("!client")
class AsOfJoin {

    @Bean
    @GlobalJoin(after = "withRisk", table = "rates", at = "@timestamp", validFrom = "from", type = JoinType.LEFT)
    ValueJoiner<EnrichedOrder, Rate, EnrichedOrder> withRate() {
        return EnrichedOrder::converted;
    }
}
