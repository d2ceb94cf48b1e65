package io.tributary.test;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.command.CommandHandler;
import io.tributary.command.StatefulCommandFunction;
import io.tributary.function.StreamFunction;
import io.tributary.hook.HookContext;
import io.tributary.hook.ResourceHook;
import io.tributary.join.GlobalJoin;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.Assert;

/** Every kind of step, over two pipelines and with a topic in two roles. */
@Configuration(proxyBeanMethods = false)
class Store implements ResourceHook {
    final AtomicBoolean down = new AtomicBoolean();
    final AtomicInteger flaky = new AtomicInteger();
    private volatile String mark;

    @Override
    public void setup(HookContext context) {
        mark = "!";
    }

    @Override
    public void cleanup() {
        mark = null;
    }

    @Bean
    @CommandHandler(from = "commands", events = "orders", pipeline = "desk")
    StatefulCommandFunction<String, Purchase, Integer, Purchase, Integer> buy() {
        return (key, purchase, context) -> {
            context.setState(context.state().orElse(0) + purchase.items());
            context.emit(key, purchase);
            return context.state().orElseThrow();
        };
    }

    @Bean
    @GlobalJoin(from = "orders", table = "buyers", mappedKey = "buyer", waitFor = "${wait}")
    ValueJoiner<Purchase, Buyer, String> withBuyer() {
        return (purchase, buyer) -> buyer.name();
    }

    @Bean
    @StreamFunction(after = "withBuyer", concurrency = 4, maxOutage = "10m", to = "greetings")
    UnaryOperator<String> greet() {
        return name -> {
            LockSupport.parkNanos(
                    Duration.ofMillis(name.equals("Slow") ? 300 : 0).toNanos());
            if (down.get()) {
                throw new UncheckedIOException(new ConnectException());
            }
            Assert.state(flaky.getAndDecrement() <= 0, "flaky");
            return name + mark;
        };
    }

    @Bean
    @TableAggregate(from = "buyers", groupBy = "name", to = "namesakes")
    TableAggregator<String, Buyer, Long> namesakes() {
        return TableAggregators.count();
    }

    @Bean
    @GlobalJoin(from = "carts", table = "buyers", mappedKey = "buyer", follow = true)
    ValueJoiner<Purchase, Buyer, String> cart() {
        return (purchase, buyer) -> purchase.items() + " for " + buyer.name();
    }

    @Bean
    @StreamFunction(after = "cart", batch = 100, to = "labels")
    UnaryOperator<List<String>> label() {
        return carts -> carts.stream().map(cart -> cart + mark).toList();
    }

    record Purchase(String buyer, int items) {}

    record Buyer(String name) {}
}
