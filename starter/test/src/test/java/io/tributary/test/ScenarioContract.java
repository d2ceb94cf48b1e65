package io.tributary.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.command.CommandClient;
import io.tributary.command.CommandClients;
import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.DeadLetters;
import io.tributary.deadletter.ReplayOptions;
import io.tributary.deadletter.ReplayReport;
import io.tributary.table.GlobalTables;
import io.tributary.test.Store.Buyer;
import io.tributary.test.Store.Purchase;
import java.time.Duration;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** What a scenario does, with a broker or without. Each test uses the same keys, so none passes unless it starts afresh. */
@TributaryTest(
        value = Store.class,
        properties = {
            "wait=3s",
            "tributary.errors.replay=true",
            "tributary.joins.absent.to=x",
            "tributary.functions.greet.retry.max-retries=2",
            "tributary.functions.greet.retry.delay=1s"
        })
abstract class ScenarioContract {
    @Autowired
    Scenario scenario;

    @Autowired
    Store store;

    @Test
    void sendReturnsWhenEverythingHasSettled(@Autowired GlobalTables tables) {
        scenario.send("orders", "o1", new Purchase("b1", 1));
        assertThat(scenario.values("greetings", String.class)).isEmpty();

        scenario.send("buyers", "b1", new Buyer("Slow"));
        assertThat(scenario.values("greetings", String.class)).containsExactly("Slow!");
        assertThat(tables.table("buyers", String.class, Buyer.class).find("b1")).contains(new Buyer("Slow"));

        scenario.send("buyers", "b1", null);
        assertThat(scenario.records("namesakes", String.class, Long.class))
                .extracting(ConsumerRecord::key, ConsumerRecord::value)
                .containsExactly(tuple("Slow", 1L), tuple("Slow", null));
    }

    @Test
    void sendIncludesWhatAViewAndABatchMakeOfIt() {
        scenario.send("buyers", "b1", new Buyer("Ada")).send("carts", "c1", new Purchase("b1", 2));
        scenario.send("buyers", "b1", new Buyer("Eve"));
        assertThat(scenario.texts("labels")).containsExactly("2 for Ada!", "2 for Eve!");
    }

    @Test
    void aCommandIsAnsweredAndItsEventCrossesToAnotherPipeline(@Autowired CommandClients clients) {
        CommandClient<String, Purchase, Integer> client =
                clients.client("commands", String.class, Purchase.class, Integer.class);
        scenario.sendRaw("buyers", "b1", "{\"NAME\":\"Ada\"}");

        assertThat(Stream.of(2, 3)
                        .map(items ->
                                client.send("o1", new Purchase("b1", items)).join()))
                .containsExactly(2, 5);
        assertThat(scenario.texts("greetings")).containsExactly("Ada!", "Ada!");
    }

    @Test
    void aMissIsADeadLetterAtItsDeadlineAndCanBeReplayed(@Autowired DeadLetters letters) {
        scenario.send("orders", "o1", new Purchase("b1", 1)).advance(Duration.ofSeconds(3));
        assertThat(scenario.deadLetters())
                .extracting(DeadLetter::step, DeadLetter::reason)
                .containsExactly(tuple("withBuyer", DeadLetterReason.MISS));

        scenario.send("buyers", "b1", new Buyer("Ada"));
        DeadLetterQuery misses = DeadLetterQuery.all().step("with-buyer").reason(DeadLetterReason.MISS);
        ReplayReport report = letters.replay(misses, ReplayOptions.defaults());
        assertThat(report.replayed()).isOne();
        assertThat(scenario.values("greetings", String.class)).containsExactly("Ada!");
        assertThatThrownBy(() -> scenario.send("order", "o1", null))
                .hasMessageContaining("Use one of: buyers, carts, commands, greetings");
        assertThatThrownBy(() -> scenario.send("orders", "o1", new Buyer("Ada")))
                .hasMessageContaining("Use one of: io.tributary.test.Store$Purchase.");
        assertThatThrownBy(() -> scenario.values("namesakes", Integer.class))
                .hasMessageContaining("Use one of: java.lang.Long.");
    }
}
