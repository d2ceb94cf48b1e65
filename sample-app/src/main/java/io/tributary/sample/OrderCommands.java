package io.tributary.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.command.CommandClient;
import io.tributary.command.CommandClients;
import io.tributary.command.SendOptions;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.util.Assert;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Sends orders as commands. It is all that the {@code client} profile runs. */
@RestController
class OrderCommands {

    private final CommandClient<String, PlaceOrder, Receipt> orders;

    OrderCommands(CommandClients clients) {
        orders = clients.client("order-commands", String.class, PlaceOrder.class, Receipt.class);
    }

    /** A request that is repeated with the same {@code Idempotency-Key} places one order. */
    @PostMapping("/orders")
    @ResponseStatus(HttpStatus.CREATED)
    CompletableFuture<Receipt> place(
            @RequestBody Request request,
            @RequestHeader(name = "Idempotency-Key", required = false) @Nullable String key) {
        String id = (key != null ? UUID.nameUUIDFromBytes(key.getBytes(UTF_8)) : UUID.randomUUID()).toString();
        return orders.send(id, request.toCommand(), SendOptions.defaults().withId(id));
    }

    @PutMapping("/orders/{id}")
    CompletableFuture<Receipt> amend(@PathVariable String id, @RequestBody Request request) {
        return orders.send(id, request.toCommand());
    }

    CompletableFuture<Receipt> cancel(String id, Order order) {
        return orders.send(id, new PlaceOrder(order.customerId(), order.productId(), order.quantity(), true));
    }

    record Request(String customerId, String productId, int quantity) {

        Request {
            Assert.hasText(customerId, "An order needs a customerId");
            Assert.hasText(productId, "An order needs a productId");
        }

        PlaceOrder toCommand() {
            return new PlaceOrder(customerId, productId, quantity, false);
        }
    }
}
