package io.tributary.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.command.CommandClient;
import io.tributary.command.CommandClients;
import io.tributary.command.SendOptions;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.util.Assert;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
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
    CompletableFuture<ResponseEntity<Receipt>> place(
            @RequestBody Request request,
            @RequestHeader(name = "Idempotency-Key", required = false) @Nullable String key) {
        String id = (key != null ? UUID.nameUUIDFromBytes(key.getBytes(UTF_8)) : UUID.randomUUID()).toString();
        return send(id, request.toCommand(), SendOptions.defaults().withId(id), HttpStatus.CREATED);
    }

    /** With {@code If-Match}, the order is amended only if it still has the version of that {@code ETag}. */
    @PutMapping("/orders/{id}")
    CompletableFuture<ResponseEntity<Receipt>> amend(
            @PathVariable String id,
            @RequestBody Request request,
            @RequestHeader(name = "If-Match", required = false) @Nullable String tag) {
        return send(id, request.toCommand(), expecting(tag), HttpStatus.OK);
    }

    /** An order that has not been paid for within half an hour is cancelled. */
    @PostMapping("/orders/{id}/payment")
    CompletableFuture<ResponseEntity<Receipt>> pay(@PathVariable String id) {
        return send(id, PlaceOrder.PAYMENT, SendOptions.defaults(), HttpStatus.OK);
    }

    CompletableFuture<ResponseEntity<Receipt>> cancel(String id, Order order, @Nullable String tag) {
        return send(
                id,
                new PlaceOrder(order.customerId(), order.productId(), order.quantity(), true, false),
                expecting(tag),
                HttpStatus.OK);
    }

    private CompletableFuture<ResponseEntity<Receipt>> send(
            String id, PlaceOrder command, SendOptions options, HttpStatus status) {
        return orders.sendVersioned(id, command, options)
                .thenApply(answer -> ResponseEntity.status(status)
                        .eTag(Long.toString(answer.version()))
                        .body(answer.response()));
    }

    /** A tag that this service never gave matches no version. */
    private static SendOptions expecting(@Nullable String tag) {
        if (tag == null || tag.equals("*")) {
            return SendOptions.defaults();
        }
        String version = tag.replace("\"", "");
        return SendOptions.defaults()
                .withExpectedVersion(version.matches("[0-9]{1,18}") ? Long.parseLong(version) : -1);
    }

    record Request(String customerId, String productId, int quantity) {

        Request {
            Assert.hasText(customerId, "An order needs a customerId");
            Assert.hasText(productId, "An order needs a productId");
        }

        PlaceOrder toCommand() {
            return new PlaceOrder(customerId, productId, quantity, false, false);
        }
    }
}
