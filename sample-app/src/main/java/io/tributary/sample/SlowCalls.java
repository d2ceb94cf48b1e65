package io.tributary.sample;

import io.tributary.function.StreamFunction;
import java.util.function.Function;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.web.client.RestClient;

/** Asks a service for the risk of many orders at a time. The chain goes on in {@link AsOfJoin}. */
@Configuration(proxyBeanMethods = false)
@Profile("!client")
class SlowCalls {

    @Bean
    @StreamFunction(after = "withTax", concurrency = 32, timeout = "5s")
    Function<EnrichedOrder, EnrichedOrder> withRisk(RiskService service) {
        RestClient http = RestClient.create(service.address());
        return order -> order.rated(http.get()
                .uri("/risk?quantity={quantity}", order.order().quantity())
                .retrieve()
                .body(String.class));
    }
}
