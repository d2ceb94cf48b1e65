package io.tributary.testing;

import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.json.JsonMapper;

/** The two joins that many tests share. The joiner misbehaves on request, through an order's note. */
public class Shop {

    public static final String ADA = "{\"name\":\"Ada\"}";

    public static String order(String customer) {
        return order(customer, "");
    }

    public static String order(String customer, String note) {
        return JsonMapper.shared().writeValueAsString(new Order(customer, "p1", 1, note));
    }

    @Bean
    @GlobalJoin(from = "${app}-orders", table = "${app}-customers", mappedKey = "customerId")
    ValueJoinerWithStreamAndMappedKey<String, String, Order, Customer, CustomerOrder> withCustomer() {
        return (orderId, customerId, order, customer) -> switch (String.valueOf(order.note())) {
            case "throw" -> throw new IllegalStateException("asked to\r\nthrow");
            case "cast" -> throw new ClassCastException("asked to");
            default -> new CustomerOrder(order, customer == null ? null : customer.name());
        };
    }

    @Bean
    @GlobalJoin(
            after = "withCustomer",
            table = "${app}-products",
            mappedKey = "order.productId",
            type = JoinType.LEFT,
            to = "${app}-enriched")
    ValueJoinerWithStreamAndMappedKey<String, String, CustomerOrder, Product, String> withProduct() {
        return (orderId, productId, order, product) ->
                "grow".equals(order.order().note())
                        ? "x".repeat(1_100_000)
                        : order.customer() + "/" + (product == null ? productId + "?" : product.title());
    }

    public record Order(String customerId, String productId, int quantity, String note) {}

    public record Customer(String name) {}

    public record Product(String title) {}

    public record CustomerOrder(Order order, String customer) {}
}
