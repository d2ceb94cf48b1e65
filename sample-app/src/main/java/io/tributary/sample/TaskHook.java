package io.tributary.sample;

import io.tributary.function.StreamFunction;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.context.annotation.Scope;

/** Adds the tax, with a database connection for each task. The chain goes on in {@link SlowCalls}. */
@Configuration(proxyBeanMethods = false)
@Profile("!client")
class TaskHook {

    @Bean
    @Scope("prototype")
    @StreamFunction(after = "withProduct")
    TaxRates withTax() {
        return new TaxRates();
    }
}
