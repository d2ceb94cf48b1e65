package io.tributary.topology;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.aggregate.Trades;
import io.tributary.command.Desk;
import io.tributary.command.SendOptions;
import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

@Tag("long")
class RenumberingBrokerTests {

    private final Kafka kafka = Kafka.shared();

    @Test
    void stateSurvivesNewStepsThatRenumberEveryTask() {
        try (App app = App.on(kafka, Shop.class, Trades.class, Desk.class)
                .with("tributary.joins.with-customer.wait-for=1h")
                .start()) {
            SendOptions once = SendOptions.defaults().withId("once");
            Desk.Told answer =
                    Desk.client(app, app).send("k", new Desk.Ask("hello"), once).join();
            kafka.send(app.topic("orders"), "o1", Shop.order("late"));
            kafka.send(app.topic("trades"), "t1", Trades.trade("a", 5));
            kafka.send(app.topic("trades"), "t2", Trades.trade("a", 7));
            kafka.await(app.topic("totals"), 2);
            eventually(() -> assertThat(app.stats("withCustomer").held().sum()).isOne());
            int taskBefore = subtopologyOf(app, "with-customer");
            app.close();

            app.adding(Additions.class).start();
            assertThat(subtopologyOf(app, "with-customer")).isNotEqualTo(taskBefore);
            kafka.send(app.topic("customers"), "late", Shop.ADA);
            kafka.send(app.topic("trades"), "t1", Trades.trade("a", 6));
            kafka.send(app.topic("a-in"), "t", Trades.trade("z", 1));

            assertThat(Desk.client(app, app)
                            .send("k", new Desk.Ask("hello"), once)
                            .join())
                    .isEqualTo(answer);
            assertThat(app.bean(Desk.class).calls).hasValue(0);
            assertThat(kafka.await(app.topic("enriched"), 1))
                    .extracting(Message::pair)
                    .containsExactly("o1=Ada/p1?");
            assertThat(kafka.await(app.topic("totals"), 3).get(2).value()).isEqualTo(Trades.totals(2, 13));
            kafka.await(app.topic("a-joined"), 1);
            kafka.await(app.topic("a-counts"), 1);
        }
    }

    private static int subtopologyOf(App app, String processor) {
        return app.factory().getTopology().describe().subtopologies().stream()
                .filter(part ->
                        part.nodes().stream().anyMatch(node -> node.name().equals(processor)))
                .findFirst()
                .orElseThrow()
                .id();
    }

    static class Additions {

        @Bean
        @GlobalJoin(
                from = "${app}-a-in",
                table = "${app}-a-table",
                type = JoinType.LEFT,
                waitFor = "100ms",
                to = "${app}-a-joined")
        ValueJoiner<String, String, String> aJoin() {
            return (value, row) -> value;
        }

        @Bean
        @TableAggregate(from = "${app}-a-in", groupBy = "accountId", to = "${app}-a-counts")
        TableAggregator<String, Trades.Trade, Long> anAggregate() {
            return TableAggregators.count();
        }
    }
}
