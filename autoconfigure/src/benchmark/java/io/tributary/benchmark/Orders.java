package io.tributary.benchmark;

import java.util.SplittableRandom;
import org.apache.kafka.streams.KeyValue;

/** The data of the join benchmarks. Rows follow from their keys, so that a run without a join can write the same output. */
final class Orders {

    static final int CUSTOMERS = 100_000;
    static final int PRODUCTS = 10_000;
    static final int MEASURED = 1_200_000;

    /** Enough for the fastest contender to warm up on, and then be measured. */
    static final int TOTAL = 7_000_000;

    private Orders() {}

    static void fill(Arena arena) {
        fillCustomers(arena, "customers", CUSTOMERS);
        fillProducts(arena);
        arena.fill("orders", TOTAL, number -> order(number, CUSTOMERS));
    }

    static void fillCustomers(Arena arena, String topic, int count) {
        arena.fill(topic, count, number -> KeyValue.pair("c" + number, customer("c" + number, 0)));
    }

    static void fillProducts(Arena arena) {
        arena.fill("products", PRODUCTS, number -> KeyValue.pair("p" + number, product("p" + number)));
    }

    static KeyValue<String, Object> order(int number, int customers) {
        SplittableRandom random = new SplittableRandom(number);
        return KeyValue.pair(
                "o" + number,
                new Order(
                        "c" + random.nextInt(customers),
                        "p" + random.nextInt(PRODUCTS),
                        1 + random.nextInt(9),
                        1_767_225_600_000L + number));
    }

    static KeyValue<String, Object> enriched(int number) {
        KeyValue<String, Object> input = order(number, CUSTOMERS);
        Order order = (Order) input.value;
        return KeyValue.pair(
                input.key,
                Enriched.of(new CustomerOrder(order, customer(order.customerId(), 0)), product(order.productId())));
    }

    static Customer customer(String id, int points) {
        return new Customer("Customer " + id, id + "@example.com", "NL", "gold", points);
    }

    static Product product(String id) {
        return new Product("Product " + id, "kitchen", id.hashCode() % 10_000);
    }

    record Order(String customerId, String productId, int quantity, long placedAt) {}

    record Customer(String name, String email, String country, String tier, int points) {}

    record Product(String title, String category, int cents) {}

    record CustomerOrder(Order order, Customer customer) {}

    record Enriched(
            String customerId,
            String customer,
            String country,
            String productId,
            String product,
            int quantity,
            long cents) {

        static Enriched of(CustomerOrder joined, Product product) {
            Order order = joined.order();
            return new Enriched(
                    order.customerId(),
                    joined.customer().name(),
                    joined.customer().country(),
                    order.productId(),
                    product.title(),
                    order.quantity(),
                    (long) order.quantity() * product.cents());
        }
    }
}
