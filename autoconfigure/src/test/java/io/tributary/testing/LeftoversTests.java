package io.tributary.testing;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class LeftoversTests {

    @Test
    void anApplicationThatIsNotClosedFailsItsTest() {
        try (App app = App.on(Kafka.shared(), Shop.class)) {
            assertThatThrownBy(() -> run(app::start))
                    .hasMessageContainingAll("left running", "StreamThread-1", "tributary-watch");
        }
    }

    @Test
    void aRecordThatFollowsThoseAwaitedFailsItsTest() {
        Kafka kafka = Kafka.shared();
        String topic = Kafka.unique("late");
        kafka.create(1, topic);

        assertThatThrownBy(() -> run(() -> {
                    kafka.send(topic, "k", "once");
                    kafka.await(topic, 1);
                    kafka.send(topic, "k", "twice");
                }))
                .hasMessageContaining("records in " + topic);
    }

    private static void run(Runnable test) throws Throwable {
        Leftovers.TestRun run = new Leftovers.TestRun();
        run.execute(test::run);
        run.verify(Duration.ofSeconds(1));
    }
}
