package io.tributary.sample;

/** Places or amends an order; with {@code cancel}, withdraws it, and with {@code pay}, pays for it. */
record PlaceOrder(String customerId, String productId, int quantity, boolean cancel, boolean pay) {

    static final PlaceOrder CANCELLATION = new PlaceOrder("", "", 1, true, false);
    static final PlaceOrder PAYMENT = new PlaceOrder("", "", 1, false, true);

    Order toOrder() {
        return new Order(customerId, productId, quantity, cancel);
    }
}
