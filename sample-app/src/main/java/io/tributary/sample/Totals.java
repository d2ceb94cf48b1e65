package io.tributary.sample;

record Totals(long orders, long items) {

    static final Totals ZERO = new Totals(0, 0);

    Totals plus(Order order) {
        return new Totals(orders + 1, items + order.quantity());
    }

    Totals minus(Order order) {
        return new Totals(orders - 1, items - order.quantity());
    }
}
