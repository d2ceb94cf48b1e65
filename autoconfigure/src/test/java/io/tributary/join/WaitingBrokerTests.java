package io.tributary.join;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.runtime.internal.StepStats;
import io.tributary.testing.App;
import io.tributary.testing.BothGuarantees;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import io.tributary.testing.Shop;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WaitingBrokerTests {

    private final Kafka kafka = Kafka.shared();

    @BothGuarantees
    void parkedRecordsComeOutOnAnIdleStreamSurviveALostStateDirectoryAndCanBeDrained(String guarantee) {
        try (App app = App.on(kafka, Shop.class)
                .guarantee(guarantee)
                .with("tributary.joins.with-customer.wait-for=1h")
                .start()) {
            Stream.of("c1", "c2", "c3")
                    .forEach(customer -> kafka.send(app.topic("orders"), "o-" + customer, Shop.order(customer)));
            eventually(() -> assertThat(app.stats("withCustomer").held().sum()).isEqualTo(3));
            kafka.send(app.topic("customers"), "c1", Shop.ADA);
            kafka.await(app.topic("enriched"), 1);

            app.close();
            kafka.send(app.topic("customers"), "c2", Shop.ADA);
            app.with("spring.kafka.streams.state-dir=" + Scratch.directory()).start();
            assertThat(kafka.await(app.topic("enriched"), 2))
                    .extracting(Message::key)
                    .containsExactlyInAnyOrder("o-c1", "o-c2");

            app.close();
            app.with("tributary.joins.with-customer.wait-for=0s").start();
            assertThat(kafka.await(app.deadLetters(), 1))
                    .extracting(Message::key, Message::reason)
                    .containsExactly(tuple("o-c3", "miss"));
            assertThat(app.stats("withCustomer").events().get(StepStats.Event.RESUMED))
                    .isOne();
        }
    }

    @Test
    void aDeadlineIsNeitherRenewedNorCutShortByARestart() {
        try (App app = App.on(kafka, Shop.class)
                .with("tributary.joins.with-customer.wait-for=15s")
                .start()) {
            long sent = System.currentTimeMillis();
            kafka.send(app.topic("orders"), "o1", Shop.order("never"));
            eventually(() -> assertThat(app.stats("withCustomer").held().sum()).isOne());
            app.close();

            // With a renewed deadline, the record would now wait for an hour.
            app.with(
                            "tributary.joins.with-customer.wait-for=1h",
                            "spring.kafka.streams.state-dir=" + Scratch.directory())
                    .start();

            Message letter = kafka.await(app.deadLetters(), 1).get(0);
            assertThat(letter.reason()).isEqualTo("miss");
            assertThat(letter.timestamp()).isGreaterThanOrEqualTo(sent + 15_000);
            assertThat(app.stats("withCustomer").events().get(StepStats.Event.RESUMED))
                    .isOne();
        }
    }
}
