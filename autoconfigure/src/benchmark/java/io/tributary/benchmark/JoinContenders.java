package io.tributary.benchmark;

import io.tributary.benchmark.Orders.Customer;
import io.tributary.benchmark.Orders.CustomerOrder;
import io.tributary.benchmark.Orders.Enriched;
import io.tributary.benchmark.Orders.Order;
import io.tributary.benchmark.Orders.Product;
import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import io.tributary.testing.Flights;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.apache.kafka.streams.state.Stores;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.kafka.support.serializer.JacksonJsonSerde;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** The same two joins, written in each way. */
final class JoinContenders {

    private JoinContenders() {}

    static <T> Serde<T> json(Class<T> type) {
        return new JacksonJsonSerde<>(type).noTypeInfo().ignoreTypeHeaders();
    }

    /** As fast as Jackson gets without generated code: a reader and a writer prepared for the type. */
    static <T> Serde<T> prepared(Class<T> type) {
        return prepared(type, JsonMapper.shared());
    }

    private static JsonMapper mapperFor(String topic) {
        return topic.endsWith("snake")
                ? JsonMapper.builder()
                        .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                        .build()
                : JsonMapper.shared();
    }

    private static <T> Serde<T> prepared(Class<T> type, JsonMapper mapper) {
        ObjectReader reader = mapper.readerFor(type);
        ObjectWriter writer = mapper.writerFor(type);
        return Serdes.serdeFrom(
                (topic, value) -> writer.writeValueAsBytes(value), (topic, bytes) -> reader.readValue(bytes));
    }

    static KStream<String, Enriched> join(
            KStream<String, Order> orders,
            GlobalKTable<String, Customer> customers,
            GlobalKTable<String, Product> products) {
        return orders.join(
                        customers,
                        (key, order) -> order.customerId(),
                        (Order order, Customer customer) -> new CustomerOrder(order, customer))
                .leftJoin(
                        products,
                        (key, joined) -> joined.order().productId(),
                        (CustomerOrder joined, Product product) -> Enriched.of(joined, product));
    }

    static class Tributary {

        @Bean
        @GlobalJoin(from = "${in:orders}", table = "${customers:customers}", mappedKey = "customerId")
        ValueJoinerWithStreamAndMappedKey<String, String, Order, Customer, CustomerOrder> withCustomer() {
            return (orderId, customerId, order, customer) -> new CustomerOrder(order, customer);
        }

        @Bean
        @GlobalJoin(
                after = "withCustomer",
                table = "products",
                mappedKey = "order.productId",
                type = JoinType.LEFT,
                to = "${out}")
        ValueJoinerWithStreamAndMappedKey<String, String, CustomerOrder, Product, Enriched> withProduct() {
            return (orderId, productId, joined, product) -> Enriched.of(joined, product);
        }
    }

    @EnableKafkaStreams
    static class ByHand {
        @Bean
        KStream<String, Enriched> enriched(StreamsBuilder builder, Environment settings) {
            String in = settings.getProperty("in", "orders");
            Serde<Order> orders = in.endsWith("snake")
                    ? new JacksonJsonSerde<>(Order.class, mapperFor(in))
                            .noTypeInfo()
                            .ignoreTypeHeaders()
                    : json(Order.class);
            KStream<String, Enriched> enriched = join(
                    builder.stream(in, Consumed.with(Serdes.String(), orders)),
                    builder.globalTable(
                            settings.getProperty("customers", "customers"),
                            Consumed.with(Serdes.String(), json(Customer.class))),
                    builder.globalTable("products", Consumed.with(Serdes.String(), json(Product.class))));
            enriched.to(settings.getProperty("out"), Produced.with(Serdes.String(), json(Enriched.class)));
            return enriched;
        }
    }

    /** Named in the binder's settings: it infers the wrong type for a third input, and its type headers race in tables. */
    public static class CustomerSerde extends Serdes.WrapperSerde<Customer> {
        public CustomerSerde() {
            super(json(Customer.class).serializer(), json(Customer.class).deserializer());
        }
    }

    public static class ProductSerde extends Serdes.WrapperSerde<Product> {
        public ProductSerde() {
            super(json(Product.class).serializer(), json(Product.class).deserializer());
        }
    }

    public static class EnrichedSerde extends Serdes.WrapperSerde<Enriched> {
        public EnrichedSerde() {
            super(json(Enriched.class).serializer(), json(Enriched.class).deserializer());
        }
    }

    static class CloudStream {
        @Bean
        Function<
                        KStream<String, Order>,
                        Function<
                                GlobalKTable<String, Customer>,
                                Function<GlobalKTable<String, Product>, KStream<String, Enriched>>>>
                enrich() {
            return orders -> customers -> products -> join(orders, customers, products);
        }
    }

    @EnableKafkaStreams
    static class Tuned {
        @Bean
        KStream<String, Enriched> enriched(StreamsBuilder builder, Environment settings) {
            KStream<String, Enriched> enriched = join(
                    builder.stream("orders", Consumed.with(Serdes.String(), prepared(Order.class))),
                    inMemory(builder, "customers", Customer.class),
                    inMemory(builder, "products", Product.class));
            enriched.to(settings.getProperty("out"), Produced.with(Serdes.String(), prepared(Enriched.class)));
            return enriched;
        }

        private static <T> GlobalKTable<String, T> inMemory(StreamsBuilder builder, String topic, Class<T> type) {
            return builder.globalTable(
                    topic,
                    Consumed.with(Serdes.String(), prepared(type)),
                    Materialized.<String, T>as(Stores.inMemoryKeyValueStore(topic))
                            .withCachingDisabled());
        }
    }

    @EnableKafkaStreams
    static class NoJoin {
        @Bean
        KStream<String, Order> enriched(StreamsBuilder builder, Environment settings) {
            String in = settings.getProperty("in", "orders");
            KStream<String, Order> orders =
                    builder.stream(in, Consumed.with(Serdes.String(), prepared(Order.class, mapperFor(in))));
            orders.mapValues(order -> Enriched.of(
                            new CustomerOrder(order, Orders.customer(order.customerId(), 0)),
                            Orders.product(order.productId())))
                    .to(settings.getProperty("out"), Produced.with(Serdes.String(), prepared(Enriched.class)));
            return orders;
        }
    }

    @EnableKafkaStreams
    static class Copy {
        @Bean
        KStream<byte[], byte[]> copy(StreamsBuilder builder, Environment settings) {
            KStream<byte[], byte[]> orders =
                    builder.stream("orders", Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()));
            orders.to(settings.getProperty("out"));
            return orders;
        }
    }

    /** It fills in each result from the flight itself. */
    @EnableKafkaStreams
    static class FlightsNoJoin {

        @Bean
        KStream<String, Flights.Flight> enriched(StreamsBuilder builder, Environment settings) {
            KStream<String, Flights.Flight> flights =
                    builder.stream("f-flights", Consumed.with(Serdes.String(), prepared(Flights.Flight.class)));
            flights.mapValues(flight ->
                            new Flights.Enriched(flight, "An airline with a name", flight.distance(), flight.number()))
                    .to(settings.getProperty("out"), Produced.with(Serdes.String(), prepared(Flights.Enriched.class)));
            return flights;
        }
    }

    @EnableKafkaStreams
    static class FlightsByHand {
        @Bean
        KStream<String, Flights.Enriched> enriched(StreamsBuilder builder, Environment settings) {
            Flights joiners = new Flights();
            GlobalKTable<String, Flights.Airport> airports =
                    builder.globalTable("f-airports", Consumed.with(Serdes.String(), json(Flights.Airport.class)));
            KStream<String, Flights.Enriched> enriched = builder.stream(
                            "f-flights", Consumed.with(Serdes.String(), json(Flights.Flight.class)))
                    .join(
                            builder.globalTable(
                                    "f-airlines", Consumed.with(Serdes.String(), json(Flights.Airline.class))),
                            (key, flight) -> flight.carrier(),
                            joiners.withAirline())
                    .join(airports, (key, so) -> so.flight().origin(), joiners.withOrigin())
                    .join(airports, (key, so) -> so.flight().dest(), joiners.withDestination())
                    .leftJoin(
                            builder.globalTable("f-planes", Consumed.with(Serdes.String(), json(Flights.Plane.class))),
                            (key, so) -> so.flight().tailnum(),
                            joiners.withPlane());
            enriched.to(settings.getProperty("out"), Produced.with(Serdes.String(), json(Flights.Enriched.class)));
            return enriched;
        }
    }
}
