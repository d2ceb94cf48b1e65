package io.tributary.compatibility;

import static io.tributary.shape.Beans.row;
import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.command.Bank;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetters;
import io.tributary.deadletter.ReplayOptions;
import io.tributary.shape.Beans;
import io.tributary.testing.App;
import io.tributary.testing.Broker;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("upgrade")
class OldestBrokerTests {
    @Test
    void tablesTotalsCommandsPipelinesAndReplaysWork() {
        Broker broker = Broker.fromJars(Path.of("..", "target", "compatibility", "oldest-broker") + "/*");
        try (Jvm process = broker.fork();
                Kafka kafka = new Kafka(broker.address());
                App app = Beans.placing(
                                App.on(kafka, Beans.class, Bank.class),
                                "labelled from=${app}-in wait-for=100ms",
                                "sums after=labelled to=${app}-sums")
                        .with("tributary.errors.replay=true")) {
            app.start();
            kafka.send(app.topic("in"), "k", row("a", 5));
            eventually(() -> assertThat(app.bean(DeadLetters.class).find(DeadLetterQuery.all()))
                    .hasSize(1));
            kafka.send(app.topic("labels"), "a", row("NL", 0));
            app.close();

            app.with("tributary.joins.labelled.pipeline=moved").start();
            assertThat(app.bean(DeadLetters.class)
                            .replay(
                                    DeadLetterQuery.all(),
                                    ReplayOptions.defaults().forced())
                            .replayed())
                    .isOne();
            assertThat(kafka.await(app.topic("sums"), 1))
                    .extracting(Message::pair)
                    .containsExactly("NL=" + row("all", 5));
            assertThat(Bank.client(app, app.id()).send("a", new Bank.Deposit(3)).join())
                    .isEqualTo(new Bank.Account(3));
            assertThat(process.process().isAlive()).isTrue();
        }
    }
}
