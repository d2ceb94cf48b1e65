package io.tributary.command;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetters;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Waits;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

@Tag("faults")
class SagaBrokerTests {

    private final Kafka kafka = Kafka.shared();
    private final String id = Kafka.unique("saga");

    @Test
    void afterDowntimeATimerWaitsForTheCommandsBeforeItAndOneThatNoLongerDecodesIsALetter() {
        kafka.create(3, id + "-script", id + "-done");
        long due = System.currentTimeMillis() + 25_000;
        try (App app = App.on(kafka, id, Script.class).start()) {
            Stream.of("paid", "unpaid", "unreadable")
                    .forEach(key -> kafka.send(
                            id + "-script", key, "at " + due + " hold " + (key.equals("unreadable") ? "text" : "1")));
            kafka.await(app.topic("done"), 3);
        }
        kafka.sendAll(IntStream.range(0, 3_000).mapToObj(number -> Message.record(id + "-script", "paid", "2")));
        kafka.send(id + "-script", "paid", "3");
        Waits.patiently().until(() -> System.currentTimeMillis() > due);

        try (App app = App.on(kafka, id, Numbers.class).start()) {

            assertThat(kafka.await(app.deadLetters(), 1))
                    .extracting(Message::pair, Message::reason)
                    .containsExactly(tuple("unreadable=text", "unreadable-record"));
            assertThat(kafka.await(app.topic("done"), 5))
                    .extracting(Message::pair)
                    .contains("unpaid=got 1", "paid=got 3");
            eventually(() -> assertThat(app.stats("scripted").timers().sum()).isZero());
        }
    }

    @Test
    void discardingTheLetterOfASentCommandTellsItsSenderOnce() {
        kafka.create(3, id + "-script", id + "-done");
        try (App app = App.on(kafka, id, Script.class)
                .with("tributary.errors.replay=true")
                .start()) {
            app.bean(Script.class).isBroken = true;
            kafka.send(id + "-script", "a", "try script b fail");
            kafka.await(app.deadLetters(), 1);
            DeadLetters letters = app.bean(DeadLetters.class);
            eventually(() -> assertThat(letters.find(DeadLetterQuery.all())).hasSize(1));

            assertThat(List.of(letters.discard(DeadLetterQuery.all()), letters.discard(DeadLetterQuery.all())))
                    .containsExactly(1, 0);
            assertThat(kafka.await(app.topic("done"), 2).get(1).pair()).isEqualTo("a=undone");
        }
    }

    /** The handler after a deploy, with commands of another type. */
    static class Numbers {
        @Bean
        @CommandHandler(from = "${app}-script", events = "${app}-done")
        StatefulCommandFunction<String, BigInteger, String, String, String> scripted() {
            return (key, command, context) -> {
                if (command.intValue() == 3) {
                    context.cancel("hold");
                }
                if (command.intValue() != 2) {
                    context.emit(key, "got " + command);
                }
                return "";
            };
        }
    }
}
