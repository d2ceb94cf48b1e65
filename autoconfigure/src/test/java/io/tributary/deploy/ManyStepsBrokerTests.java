package io.tributary.deploy;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.function.StreamFunction;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ManyStepsBrokerTests {

    /** The test's patience is a generous bound: checks that grew with the fourth power of the steps took many minutes. */
    @Test
    void fourHundredStepsFollowAPlanWithSixty() {
        Kafka kafka = Kafka.shared();
        String id = Kafka.unique("many");
        LongAdder calls = new LongAdder();
        try (App few = app(kafka, id, "old", 60, calls).start()) {
            kafka.send(few.topic("in"), "k", "v");
            eventually(() -> assertThat(calls.sum()).isEqualTo(60));
        }
        try (App many = app(kafka, id, "new", 400, calls).start()) {
            kafka.send(many.topic("in"), "k", "v");

            eventually(() -> assertThat(calls.sum()).isEqualTo(460));
        }
    }

    private static App app(Kafka kafka, String id, String stem, int steps, LongAdder calls) {
        return App.on(kafka, id)
                .initializing(context -> IntStream.range(0, steps)
                        .forEach(number ->
                                context.registerBean(stem + number, Counted.class, () -> new Counted(calls))));
    }

    @StreamFunction(from = "${app}-in")
    record Counted(LongAdder calls) implements Consumer<String> {
        @Override
        public void accept(String text) {
            calls.increment();
        }
    }
}
