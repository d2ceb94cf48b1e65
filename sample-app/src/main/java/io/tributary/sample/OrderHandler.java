package io.tributary.sample;

import io.tributary.command.CommandHandler;
import io.tributary.command.CommandRejectedException;
import io.tributary.command.StatefulCommandFunction;
import java.time.Duration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;

/** Accepts orders, and cancels those that are not paid in time. */
@Configuration(proxyBeanMethods = false)
@Profile("!client")
class OrderHandler {

    @Bean
    @CommandHandler(from = "order-commands", events = "orders", states = "accepted-orders")
    StatefulCommandFunction<String, PlaceOrder, Order, Order, Receipt> placeOrder() {
        return (orderId, command, context) -> {
            if (command.quantity() < 1) {
                throw new CommandRejectedException("bad-quantity", "Order at least one");
            }
            if (command.pay() && context.state().isEmpty()) {
                throw new CommandRejectedException("unknown", "There is no such order");
            }
            if (!command.cancel() && context.state().filter(Order::cancelled).isPresent()) {
                throw new CommandRejectedException("cancelled", "A cancelled order cannot be amended");
            }
            if (command.pay() || command.cancel()) {
                context.cancel("unpaid");
            } else if (context.state().isEmpty()) {
                context.schedule("unpaid", Duration.ofMinutes(30), PlaceOrder.CANCELLATION);
            }
            if (!command.pay()) {
                Order order = command.cancel()
                        ? context.state().orElseGet(command::toOrder).withdrawn()
                        : command.toOrder();
                context.setState(order);
                context.emit(orderId, order);
            }
            return new Receipt(orderId);
        };
    }
}
