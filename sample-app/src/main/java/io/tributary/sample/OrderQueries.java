package io.tributary.sample;

import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Profile;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Reads results from global tables, so any instance can answer. */
@RestController
@Profile("!client")
class OrderQueries {

    private final GlobalTable<String, EnrichedOrder> orders;
    private final GlobalTable<String, Totals> totals;
    private final OrderCommands commands;

    OrderQueries(GlobalTables tables, OrderCommands commands) {
        this.orders = tables.table("order-views", String.class, EnrichedOrder.class);
        this.totals = tables.table("customer-totals", String.class, Totals.class);
        this.commands = commands;
    }

    @GetMapping("/orders/{id}")
    EnrichedOrder order(@PathVariable String id) {
        return orders.find(id)
                .orElseThrow(() -> new ResponseStatusException(
                        HttpStatus.NOT_FOUND, "No such order, or it has not been enriched yet"));
    }

    @DeleteMapping("/orders/{id}")
    CompletableFuture<ResponseEntity<Receipt>> cancel(
            @PathVariable String id, @RequestHeader(name = "If-Match", required = false) @Nullable String tag) {
        return commands.cancel(id, order(id).order(), tag);
    }

    @GetMapping("/customers/{id}/totals")
    Totals totals(@PathVariable String id) {
        return totals.find(id).orElse(Totals.ZERO);
    }
}
