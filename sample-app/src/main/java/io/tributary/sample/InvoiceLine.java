package io.tributary.sample;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/** One line of an order's invoice: its goods, or its tax. */
record InvoiceLine(String id, String country, String description, BigDecimal amount) {

    static List<InvoiceLine> of(EnrichedOrder order) {
        List<InvoiceLine> lines = new ArrayList<>();
        String country = order.customer().country();
        if (order.net() != null) {
            lines.add(new InvoiceLine(
                    order.orderId() + "/goods",
                    country,
                    order.order().quantity() + " x " + order.product(),
                    order.net()));
        }
        if (order.tax() != null) {
            lines.add(new InvoiceLine(order.orderId() + "/tax", country, "Tax", order.tax()));
        }
        return lines;
    }
}
