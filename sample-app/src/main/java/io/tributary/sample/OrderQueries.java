package io.tributary.sample;

import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Profile;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.ErrorResponseException;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

/** Reads results from global tables, so any instance can answer. */
@RestController
@Profile("!client")
class OrderQueries {

    private final GlobalTable<String, EnrichedOrder> orders;
    private final GlobalTable<String, Totals> totals;
    private final GlobalTable<String, Order> accepted;
    private final OrderCommands commands;

    OrderQueries(GlobalTables tables, OrderCommands commands) {
        this.orders = tables.table("order-views", String.class, EnrichedOrder.class);
        this.totals = tables.table("customer-totals", String.class, Totals.class);
        this.accepted = tables.table("accepted-orders", String.class, Order.class);
        this.commands = commands;
    }

    @GetMapping("/orders/{id}")
    ResponseEntity<Object> order(@PathVariable String id) {
        return orders.find(id)
                .<ResponseEntity<Object>>map(ResponseEntity::ok)
                .or(() -> accepted.find(id)
                        .filter(order -> !order.cancelled())
                        .map(order -> ResponseEntity.accepted()
                                .body(Map.of(
                                        "status",
                                        "Accepted, but not priced yet. The console shows what holds it up."))))
                .orElseThrow(OrderQueries::unknown);
    }

    @DeleteMapping("/orders/{id}")
    CompletableFuture<ResponseEntity<Receipt>> cancel(
            @PathVariable String id, @RequestHeader(name = "If-Match", required = false) @Nullable String tag) {
        return commands.cancel(
                id,
                orders.find(id)
                        .map(EnrichedOrder::order)
                        .or(() -> accepted.find(id).filter(order -> !order.cancelled()))
                        .orElseThrow(OrderQueries::unknown),
                tag);
    }

    @GetMapping("/customers/{id}/totals")
    Totals totals(@PathVariable String id) {
        return totals.find(id).orElse(Totals.ZERO);
    }

    private static ErrorResponseException unknown() {
        return new ErrorResponseException(
                HttpStatus.NOT_FOUND,
                ProblemDetail.forStatusAndDetail(
                        HttpStatus.NOT_FOUND, "There is no such order, or it has been cancelled"),
                null);
    }
}
