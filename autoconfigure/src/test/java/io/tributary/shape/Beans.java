package io.tributary.shape;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.command.CommandFunction;
import io.tributary.command.CommandHandler;
import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.testing.App;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.springframework.context.annotation.Bean;
import org.springframework.util.Assert;

/** Steps that tests place and shape through settings. Each is off until a test gives it some. */
public class Beans {
    private static final Map<String, String> SECTIONS =
            Map.of("labelled", "joins", "sums", "aggregates", "ledger", "command-handlers");
    private static final List<String> ALL = List.of(
            "copy", "large", "maybe", "or-else", "split", "endless", "labelled", "sums", "saved", "seen", "ledger");

    public final List<String> sunk = new CopyOnWriteArrayList<>();
    public volatile UnaryOperator<String> beforeSplit = group -> group;

    /** Is told the name of a step and its row before each call of it, and may throw. */
    public volatile BiConsumer<String, Row> beforeCall = (step, row) -> {};

    /** Each step is written as its name and its settings, with blanks between. */
    public static App placing(App app, String... steps) {
        ALL.forEach(name -> app.with(prefix(name) + "enabled=false"));
        for (String step : steps) {
            List<String> words = List.of(step.split(" "));
            app.with(prefix(words.get(0)) + "enabled=true");
            words.stream().skip(1).forEach(setting -> app.with(prefix(words.get(0)) + setting));
        }
        return app;
    }

    public static App offline(String... steps) {
        return placing(App.offline(Beans.class), steps);
    }

    public static String row(String group, int amount) {
        return "{\"group\":" + (group == null ? null : "\"" + group + "\"") + ",\"amount\":" + amount + "}";
    }

    private static String prefix(String name) {
        return "tributary." + SECTIONS.getOrDefault(name, "functions") + "." + name + ".";
    }

    @Bean
    @StreamFunction
    UnaryOperator<Row> copy() {
        return row -> {
            Assert.state(row.amount() != 13, "unlucky");
            return called("copy", row);
        };
    }

    @Bean
    @StreamFunction
    Predicate<Row> large() {
        return row -> called("large", row).amount() > 50;
    }

    @Bean
    @StreamFunction
    Function<Row, Optional<Row>> maybe() {
        return row -> Optional.of(called("maybe", row)).filter(one -> one.amount() > 50);
    }

    @Bean
    @StreamFunction
    Function<Optional<Row>, String> orElse() {
        return row -> row.map(Row::group).orElse("none");
    }

    /** One row for each letter of the group; "!" stands for one that is too large to write. */
    @Bean
    @StreamFunction(flatten = true)
    Function<Row, List<Row>> split() {
        return row -> beforeSplit
                .apply(called("split", row).group())
                .chars()
                .mapToObj(letter ->
                        new Row(letter == '!' ? "x".repeat(1_100_000) : Character.toString(letter), row.amount()))
                .toList();
    }

    @Bean
    @StreamFunction(flatten = true)
    Function<Row, Stream<? extends Row>> endless() {
        return row -> Stream.generate(() -> row).onClose(() -> sunk.add("closed"));
    }

    @Bean
    @GlobalJoin(table = "${app}-labels", mappedKey = "group")
    ValueJoiner<Row, Row, Row> labelled() {
        return (row, label) -> new Row(label.group(), called("labelled", row).amount());
    }

    @Bean
    @TableAggregate(groupBy = "group")
    TableAggregator<String, Row, Row> sums() {
        return TableAggregator.of(
                () -> new Row("all", 0),
                (sum, row) -> new Row("all", sum.amount() + row.amount()),
                (sum, row) -> new Row("all", sum.amount() - row.amount()));
    }

    @Bean
    @StreamFunction
    BiConsumer<String, Row> saved() {
        return (key, row) -> sunk.add(key + "=" + (row == null ? null : row.amount()));
    }

    @Bean
    @StreamFunction
    Consumer<Row> seen() {
        return row -> sunk.add(String.valueOf(copy().apply(row).amount()));
    }

    @Bean
    @CommandHandler(from = "commands")
    CommandFunction<String, Row, Row, String> ledger() {
        return (key, row, context) -> {
            context.emit(row.group(), row);
            return "ok";
        };
    }

    @Bean
    KeyValueMapper<String, Row, String> keyAndGroup() {
        return (key, row) -> key + "/" + row.group();
    }

    private Row called(String step, Row row) {
        beforeCall.accept(step, row);
        return row;
    }

    public record Row(String group, int amount) {}
}
