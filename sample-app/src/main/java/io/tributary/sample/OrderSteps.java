package io.tributary.sample;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.command.CommandHandler;
import io.tributary.command.CommandRejectedException;
import io.tributary.command.StatefulCommandFunction;
import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import java.time.Duration;
import java.util.function.Function;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.context.annotation.Scope;
import org.springframework.web.client.RestClient;

/** The service's topology. */
@Configuration(proxyBeanMethods = false)
@Profile("!client")
class OrderSteps {

    private static final Logger log = LoggerFactory.getLogger(OrderSteps.class);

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

    @Bean
    @GlobalJoin(from = "orders", table = "customers", mappedKey = "customerId")
    ValueJoinerWithStreamAndMappedKey<String, String, Order, Customer, CustomerOrder> withCustomer() {
        return (orderId, customerId, order, customer) -> new CustomerOrder(order, customer);
    }

    @Bean
    @GlobalJoin(after = "withCustomer", table = "products", mappedKey = "order.productId", type = JoinType.LEFT)
    ValueJoinerWithStreamAndMappedKey<String, String, CustomerOrder, Product, EnrichedOrder> withProduct() {
        return (orderId, productId, order, product) -> EnrichedOrder.of(orderId, order, product);
    }

    @Bean
    @Scope("prototype")
    @StreamFunction(after = "withProduct")
    TaxRates withTax() {
        return new TaxRates();
    }

    @Bean
    @StreamFunction(after = "withTax", concurrency = 32, timeout = "5s")
    Function<EnrichedOrder, EnrichedOrder> withRisk(RiskService service) {
        RestClient http = RestClient.create(service.address());
        return order -> order.rated(http.get()
                .uri("/risk?quantity={quantity}", order.order().quantity())
                .retrieve()
                .body(String.class));
    }

    @Bean
    @GlobalJoin(after = "withRisk", table = "rates", at = "@timestamp", validFrom = "from", type = JoinType.LEFT)
    ValueJoiner<EnrichedOrder, Rate, EnrichedOrder> withRate() {
        return EnrichedOrder::converted;
    }

    @Bean
    @StreamFunction(after = "withRate", to = "orders-enriched")
    Function<Record<String, EnrichedOrder>, Record<String, EnrichedOrder>> publish() {
        return record -> {
            if (!record.key().startsWith("demo-")) {
                log.info("{}", record.value().toString().replaceAll("\\p{Cntrl}", " "));
            }
            return record.value().order().cancelled() ? record.withValue(null) : record;
        };
    }

    @Bean
    KeyValueMapper<String, Order, @Nullable String> payingCustomer() {
        return (orderId, order) -> order.cancelled() ? null : order.customerId();
    }

    @Bean
    @TableAggregate(from = "orders", groupMapper = "payingCustomer", to = "customer-totals")
    TableAggregator<String, Order, Totals> customerTotals() {
        return TableAggregator.of(() -> Totals.ZERO, Totals::plus, Totals::minus);
    }
}
