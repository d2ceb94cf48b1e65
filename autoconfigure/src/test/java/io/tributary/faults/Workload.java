package io.tributary.faults;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.command.Bank;
import io.tributary.command.CommandFunction;
import io.tributary.command.CommandHandler;
import io.tributary.command.Wallets;
import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetters;
import io.tributary.deadletter.ReplayOptions;
import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import io.tributary.join.Match;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import java.io.File;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.util.Assert;
import org.springframework.util.function.ThrowingConsumer;

/** The application that faults are done to. Run as a process. */
@EnableAutoConfiguration
@Import({Bank.class, Wallets.class, PartsView.class})
class Workload {

    static final int SAMPLED = 20;

    // The test signals with these files' times.
    static final String DOWN_UNTIL = "down-until";
    static final String REPLAY_AT = "replay-at";

    public static void main(String[] arguments) {
        ConfigurableApplicationContext context = SpringApplication.run(Workload.class, arguments);
        System.out.println("Workload started");
        File asked = new File(context.getEnvironment().getProperty("signals"), REPLAY_AT);
        long done = asked.lastModified();
        while (true) {
            LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
            if (asked.lastModified() != done) {
                done = asked.lastModified();
                replay(context.getBean(DeadLetters.class));
            }
        }
    }

    static void signal(Path signals, String name, long time) {
        ThrowingConsumer.<Path>of(
                        file -> Files.setLastModifiedTime(Files.write(file, new byte[0]), FileTime.fromMillis(time)))
                .accept(signals.resolve(name));
    }

    /** All instances replay the same letters, which fail again. Any fault may cut this short. */
    private static void replay(DeadLetters letters) {
        try {
            letters.replay(
                    DeadLetterQuery.all()
                            .ids(letters.find(DeadLetterQuery.all()).stream()
                                    .filter(letter ->
                                            "never".equals(letter.failure().mappedKey()))
                                    .map(DeadLetter::id)
                                    .limit(20)
                                    .toList()),
                    ReplayOptions.defaults().forced());
        } catch (RuntimeException ex) {
            System.out.println("A replay was cut short: " + ex);
        }
    }

    @Bean
    @StreamFunction(after = "checked")
    Predicate<Joined> sampled() {
        return joined -> joined.item().number() % SAMPLED == 0;
    }

    @Bean
    @StreamFunction(after = "sampled", flatten = true, newKey = "id")
    Function<Joined, List<Line>> lines() {
        return joined -> Stream.of("a", "b")
                .map(part -> new Line(
                        joined.item().number() + part, part, joined.item().product()))
                .toList();
    }

    /** Beyond a repartition topic, and through an index. */
    @Bean
    @GlobalJoin(
            after = "lines",
            table = "products",
            mappedKey = "product",
            match = Match.LONGEST_PREFIX,
            type = JoinType.LEFT,
            concurrency = 4,
            routeBy = "part",
            routes = "a=lines-a",
            to = "lines-b")
    ValueJoiner<Line, String, Line> routed() {
        return (line, product) -> line;
    }

    @Bean
    @StreamFunction(after = "totals")
    BiConsumer<String, Total> sink() {
        return (product, total) -> Assert.state(total == null || total.count() > 0, "an empty total");
    }

    record Line(String id, String part, String product) {}

    /** A table may lag behind the stream, so an order that names a version waits until the table must show it. */
    @Bean
    KeyValueMapper<String, Item, String> currentCustomer(GlobalTables tables) {
        GlobalTable<String, String> customers = tables.table("customers", String.class, String.class);
        return (key, item) -> {
            if (item.oldest() > 0) {
                customers.awaitCurrent(Duration.ofSeconds(1));
            }
            return item.customer();
        };
    }

    @Bean
    @GlobalJoin(from = "orders", table = "customers", keyMapper = "currentCustomer")
    ValueJoiner<Item, String, Joined> withCustomer() {
        return (item, customer) -> new Joined(item, customer, null);
    }

    @Bean
    @GlobalJoin(after = "withCustomer", table = "products", mappedKey = "item.product", type = JoinType.LEFT)
    ValueJoiner<Joined, String, Joined> withProduct() {
        return (joined, product) -> new Joined(joined.item(), joined.customer(), product);
    }

    /** Calls a dependency whose outages hit all instances at once. */
    @Bean
    @StreamFunction(after = "withProduct", to = "enriched")
    Function<Joined, Joined> checked(Environment settings) {
        boolean flaky = settings.containsProperty("tributary.functions.checked.max-outage");
        File down = new File(settings.getProperty("signals"), DOWN_UNTIL);
        return joined -> {
            if (System.currentTimeMillis() < down.lastModified()) {
                throw new UncheckedIOException(new ConnectException("Connection refused"));
            }
            LockSupport.parkNanos(flaky ? joined.item().number() % 20 * 1_000_000L : 0);
            return joined;
        };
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

    /** @param oldest the oldest version of the customer's row that the order may be joined to */
    record Item(int number, String customer, String product, int oldest) {}

    record Joined(Item item, String customer, String product) {}

    record Total(long count, long sum) {

        Total plus(Item item, int sign) {
            return new Total(count + sign, sum + (long) sign * item.number());
        }
    }
}
