package io.tributary.sample;

import io.tributary.function.StreamFunction;
import io.tributary.topology.OnDelete;
import java.util.List;
import java.util.function.Function;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;

/** Splits each order into invoice lines, on the topic of its country. */
@Configuration(proxyBeanMethods = false)
@Profile("!client")
class SplitAndRoute {

    @Bean
    @StreamFunction(
            after = "publish",
            flatten = true,
            newKey = "id",
            routeBy = "country",
            routes = {"NL=invoice-lines-nl", "FR=invoice-lines-fr"},
            to = "invoice-lines",
            onDelete = OnDelete.DROP)
    Function<EnrichedOrder, List<InvoiceLine>> invoiceLines() {
        return InvoiceLine::of;
    }
}
