package io.tributary.benchmark;

import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import io.tributary.testing.Flights;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.state.KeyValueStore;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.EnableKafkaStreams;

/** Flights with their airline, destination and plane, kept right as any of those changes. */
final class ViewContenders {

    private ViewContenders() {}

    record Result(Flights.Flight flight, String airline, String airport, Integer seats) {

        static Result of(Flights.Flight flight, Flights.Airline airline) {
            return new Result(flight, airline.name(), null, null);
        }

        Result to(Flights.Airport destination) {
            return new Result(flight, airline, destination.name(), null);
        }

        Result in(Flights.Plane plane) {
            return new Result(flight, airline, airport, plane == null ? null : plane.seats());
        }
    }

    static class Tributary {
        @Bean
        @GlobalJoin(from = "${out}.flights", table = "${out}.airlines", mappedKey = "carrier", follow = true)
        ValueJoiner<Flights.Flight, Flights.Airline, Result> withAirline() {
            return Result::of;
        }

        @Bean
        @GlobalJoin(after = "withAirline", table = "${out}.airports", mappedKey = "flight.dest", follow = true)
        ValueJoiner<Result, Flights.Airport, Result> withAirport() {
            return Result::to;
        }

        @Bean
        @GlobalJoin(
                after = "withAirport",
                table = "${out}.planes",
                mappedKey = "flight.tailnum",
                type = JoinType.LEFT,
                follow = true,
                to = "${out}")
        ValueJoiner<Result, Flights.Plane, Result> withPlane() {
            return Result::in;
        }
    }

    @EnableKafkaStreams
    static class ForeignKeys {
        @Bean
        KTable<String, Result> results(StreamsBuilder builder, Environment settings) {
            String out = settings.getProperty("out");
            KTable<String, Result> results = table(builder, out + ".flights", Flights.Flight.class)
                    .join(
                            table(builder, out + ".airlines", Flights.Airline.class),
                            Flights.Flight::carrier,
                            Result::of,
                            stored())
                    .join(
                            table(builder, out + ".airports", Flights.Airport.class),
                            (Result so) -> so.flight().dest(),
                            Result::to,
                            stored())
                    .leftJoin(
                            table(builder, out + ".planes", Flights.Plane.class),
                            (Result so) -> so.flight().tailnum(),
                            Result::in);
            results.toStream().to(out, Produced.with(Serdes.String(), JoinContenders.prepared(Result.class)));
            return results;
        }

        private static <T> KTable<String, T> table(StreamsBuilder builder, String topic, Class<T> type) {
            return builder.table(topic, Consumed.with(Serdes.String(), JoinContenders.prepared(type)));
        }

        private static Materialized<String, Result, KeyValueStore<Bytes, byte[]>> stored() {
            return Materialized.with(Serdes.String(), JoinContenders.prepared(Result.class));
        }
    }
}
