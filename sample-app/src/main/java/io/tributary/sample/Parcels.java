package io.tributary.sample;

import io.tributary.join.GlobalJoin;
import java.math.BigDecimal;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;

/** Parcels are priced by the band of their weight. One that is too heavy for every band is a dead letter until a band is added. */
@Configuration(proxyBeanMethods = false)
@Profile("!client")
class Parcels {
    @Bean
    @GlobalJoin(
            from = "parcels",
            table = "bands",
            at = "grams",
            validFrom = "from",
            validUntil = "until",
            to = "postage")
    ValueJoiner<Parcel, Band, Postage> withBand() {
        return (parcel, band) -> new Postage(parcel.grams(), band.price());
    }

    record Parcel(int grams) {}

    record Band(int from, int until, BigDecimal price) {}

    record Postage(int grams, BigDecimal price) {}
}
