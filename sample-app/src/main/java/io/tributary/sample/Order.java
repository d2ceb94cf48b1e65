package io.tributary.sample;

/** An order's latest state. A cancellation is an order too, so that it keeps its place behind one that waits. */
record Order(String customerId, String productId, int quantity, boolean cancelled) {

    Order withdrawn() {
        return new Order(customerId, productId, quantity, true);
    }
}
