package io.tributary.sample;

import io.tributary.function.StreamFunction;
import java.util.function.Function;
import org.apache.kafka.streams.processor.api.Record;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;

/** Writes the enriched orders, and deletes those that are cancelled. */
@Configuration(proxyBeanMethods = false)
@Profile("!client")
class Publishing {

    private static final Logger log = LoggerFactory.getLogger(Publishing.class);

    @Bean
    @StreamFunction(after = "withRate", to = "orders-enriched")
    Function<Record<String, EnrichedOrder>, Record<String, EnrichedOrder>> publish() {
        return record -> {
            if (!record.key().startsWith("demo-")) {
                log.info("{}", record.value().toString().replaceAll("\\p{Cntrl}", " "));
            }
            return record.value().order().cancelled() ? record.withValue(null) : record;
        };
    }
}
