package io.tributary.sample;

import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** The product and the amounts are null if the product is not known, and the tax if the country is not. */
record EnrichedOrder(
        String orderId,
        Order order,
        Customer customer,
        @Nullable String product,
        @Nullable BigDecimal net,
        @Nullable BigDecimal tax,
        @Nullable String risk,
        @Nullable BigDecimal netInDollars) {

    static EnrichedOrder of(String orderId, CustomerOrder joined, @Nullable Product product) {
        Order order = joined.order();
        return product == null
                ? new EnrichedOrder(orderId, order, joined.customer(), null, null, null, null, null)
                : new EnrichedOrder(
                        orderId,
                        order,
                        joined.customer(),
                        product.title(),
                        product.price().multiply(BigDecimal.valueOf(order.quantity())),
                        null,
                        null,
                        null);
    }

    EnrichedOrder taxedAt(BigDecimal rate) {
        return new EnrichedOrder(
                orderId,
                order,
                customer,
                product,
                net,
                net == null ? null : net.multiply(rate).setScale(2, RoundingMode.HALF_EVEN),
                risk,
                netInDollars);
    }

    EnrichedOrder renamed(String name) {
        return new EnrichedOrder(
                orderId, order, new Customer(name, customer.country()), product, net, tax, risk, netInDollars);
    }

    EnrichedOrder rated(@Nullable String rating) {
        return new EnrichedOrder(orderId, order, customer, product, net, tax, rating, netInDollars);
    }

    EnrichedOrder converted(@Nullable Rate rate) {
        return new EnrichedOrder(
                orderId,
                order,
                customer,
                product,
                net,
                tax,
                risk,
                net == null || rate == null
                        ? null
                        : net.multiply(rate.dollars()).setScale(2, RoundingMode.HALF_EVEN));
    }
}
