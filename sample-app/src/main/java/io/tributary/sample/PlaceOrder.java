package io.tributary.sample;

/** Places or amends an order; with {@code cancel}, withdraws it. */
record PlaceOrder(String customerId, String productId, int quantity, boolean cancel) {

    Order toOrder() {
        return new Order(customerId, productId, quantity, cancel);
    }
}
