package io.tributary.faults;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.command.CommandFunction;
import io.tributary.command.CommandHandler;
import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;

/** The application that faults are done to. Run as a process. */
@EnableAutoConfiguration
class Workload {

    public static void main(String[] arguments) {
        SpringApplication.run(Workload.class, arguments);
        System.out.println("Workload started");
        new CompletableFuture<Void>().join();
    }

    @Bean
    @GlobalJoin(from = "orders", table = "customers", mappedKey = "customer")
    ValueJoiner<Item, String, Item> withCustomer() {
        return (item, customer) -> item;
    }

    @Bean
    @GlobalJoin(
            after = "withCustomer",
            table = "products",
            mappedKey = "product",
            type = JoinType.LEFT,
            to = "enriched")
    ValueJoiner<Item, String, Item> withProduct() {
        return (item, product) -> item;
    }

    @Bean
    @TableAggregate(from = "orders", groupBy = "product", to = "totals")
    TableAggregator<String, Item, Total> totals() {
        return TableAggregator.of(
                () -> new Total(0, 0), (total, item) -> total.plus(item, 1), (total, item) -> total.plus(item, -1));
    }

    @Bean
    @CommandHandler(from = "commands", events = "events")
    CommandFunction<String, String, String, String> desk() {
        return (key, command, context) -> {
            context.emit(key, command);
            return command;
        };
    }

    record Item(int number, String customer, String product) {}

    record Total(long count, long sum) {

        Total plus(Item item, int sign) {
            return new Total(count + sign, sum + (long) sign * item.number());
        }
    }
}
