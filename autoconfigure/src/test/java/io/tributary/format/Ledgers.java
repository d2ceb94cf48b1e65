package io.tributary.format;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.command.Bank;
import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.testing.App;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.util.Assert;

/** Steps that between them store every format that the second release added. */
class Ledgers {

    @Value("${ledgers.mended:false}")
    volatile boolean mended;

    @Bean
    @StreamFunction(from = "${app}-lists", flatten = true, newKey = "name")
    Function<List<Item>, List<Item>> items() {
        return list -> list;
    }

    @Bean
    @StreamFunction(after = "items", concurrency = 2, to = "${app}-checked")
    UnaryOperator<Item> checked() {
        return this::check;
    }

    @Bean
    @GlobalJoin(
            from = "${app}-wishes",
            table = "${app}-stock",
            mappedKey = "name",
            rowKey = "name",
            waitFor = "1h",
            to = "${app}-granted")
    ValueJoiner<Item, Item, Item> inStock() {
        return (wish, row) -> row;
    }

    /** Its total has a long where JSON would read an int back. */
    @Bean
    @TableAggregate(from = "${app}-rows", groupBy = "name")
    TableAggregator<String, Item, Tally> tallies() {
        return TableAggregator.of(
                () -> new Tally(0L),
                (tally, item) -> new Tally((Long) tally.sum() + item.amount()),
                (tally, item) -> new Tally((Long) tally.sum() - item.amount()));
    }

    @Bean
    @StreamFunction(after = "tallies", to = "${app}-sums")
    Function<Tally, Item> sums() {
        return tally -> check(new Item("sum", ((Long) tally.sum()).intValue()));
    }

    @Bean
    @StreamFunction(after = "accounts", to = "${app}-booked")
    Function<Bank.Booking, Item> booked() {
        return booking -> check(new Item("booked", (int) booking.amount()));
    }

    static App of(App app) {
        return app.with("tributary.topics.${app}-rows.format=json", "tributary.errors.replay=true");
    }

    static String item(String name, int amount) {
        return "{\"name\":\"" + name + "\",\"amount\":" + amount + "}";
    }

    private Item check(Item item) {
        Assert.state(mended || item.amount() != 13, "unlucky");
        return item;
    }

    record Item(String name, int amount) {}

    record Tally(Object sum) {}
}
