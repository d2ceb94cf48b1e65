package io.tributary.topology;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetters;
import io.tributary.deadletter.ReplayOptions;
import io.tributary.deadletter.ReplayReport;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.DriverTopics;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** After updates, deletes, failures and replays without force, every topic and sink equals a recomputation. */
class RowsModelTests {

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("model.seeds", 16));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void inADriver(long seed) {
        RowsModel model = new RowsModel(seed);
        DriverTopics topics = new DriverTopics();
        try (Driver driver = topics.drive(model.configure(App.offline(RowsModel.Beans.class)))) {
            RowsModel.knownTags().forEach(tag -> driver.send("app-tags", tag, "known"));
            Runnable settle =
                    () -> Waits.patiently().pollInterval(Duration.ofMillis(1)).until(() -> {
                        driver.advance(Duration.ofMillis(100));
                        return driver.app().stats("flaky").held().sum() == 0;
                    });
            for (int round = 0; round < 4; round++) {
                for (int count = 0; count < 30; count++) {
                    model.saved.broken = count % 10 > 2;
                    model.change((key, value) -> driver.send("app-rows", key, value));
                }
                settle.run();
                model.saved.broken = false;
                ReplayReport report =
                        driver.app().bean(DeadLetters.class).replay(DeadLetterQuery.all(), ReplayOptions.defaults());
                settle.run();

                assertThat(report.replayed() + report.superseded()).isEqualTo(report.chosen());
                model.check(topic -> topics.all("app-" + topic).stream()
                        .map(record -> new Message(
                                Message.text(record.key()), Message.text(record.value()), 0, record.headers()))
                        .toList());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void overSeveralPartitionsWithARestartAndARebalance(long seed) {
        Kafka kafka = Kafka.shared();
        RowsModel model = new RowsModel(seed);
        String id = Kafka.unique("rows");
        kafka.create(3, id + "-rows", id + "-even", id + "-odd");
        kafka.create(1, id + "-tags");
        RowsModel.knownTags().forEach(tag -> kafka.send(id + "-tags", tag, "known"));
        Runnable changes = () -> IntStream.range(0, 60)
                .forEach(count -> model.change((key, value) -> kafka.send(id + "-rows", key, value)));
        model.saved.broken = true;
        try (App first = model.configure(App.on(kafka, id, RowsModel.Beans.class))
                        .start();
                App second = model.configure(App.on(kafka, id, RowsModel.Beans.class))) {
            changes.run();
            eventually(() -> assertThat(kafka.read(first.deadLetters())).isNotEmpty());
            second.start();
            changes.run();
            second.awaitRunning();
            first.close();
            changes.run();
            model.saved.broken = false;

            eventually(() -> {
                second.bean(DeadLetters.class).replay(DeadLetterQuery.all());
                model.check(topic -> kafka.read(id + "-" + topic));
            });
        }
    }
}
