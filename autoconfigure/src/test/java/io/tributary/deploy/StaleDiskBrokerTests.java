package io.tributary.deploy;

import static io.tributary.shape.Beans.row;
import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.shape.Beans;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Broker;
import io.tributary.testing.Kafka;
import io.tributary.testing.Logs;
import io.tributary.testing.Waits;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** State directories that their topics have left behind. */
@Tag("faults")
class StaleDiskBrokerTests {

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @Test
    void aTaskThatHasMissedADeleteWhichIsCompactedAwayIsRestoredAnew() {
        try (Broker broker = new Broker("log.cleaner.backoff.ms=100", "num.partitions=1").start();
                Kafka kafka = new Kafka(broker.address());
                App returning = sums(kafka);
                App meanwhile = sums(kafka)) {
            returning.start();
            kafka.send("old-in", "a", row("g", 100));
            kafka.send("old-in", "b", row("g", 1));
            awaitSum(kafka, 101);
            returning.close();

            meanwhile.start();
            kafka.send("old-in", "a", null);
            awaitSum(kafka, 1);
            Waits.patiently().pollInterval(Duration.ofMillis(300)).until(() -> {
                kafka.send("old-in", Kafka.unique("filler"), row("other", 0));
                return kafka.read("old-sums.rows-changelog").stream()
                        .noneMatch(change -> change.key().equals("a"));
            });
            meanwhile.close();

            returning.start();
            kafka.send("old-in", "a", row("g", 10));
            awaitSum(kafka, 11);
        }
    }

    @Test
    void aRecentDirectoryIsKept() {
        Kafka kafka = Kafka.shared();
        try (Logs logs = new Logs("io.tributary");
                App app = Beans.placing(
                        App.on(kafka, Beans.class),
                        "labelled from=${app}-in type=left",
                        "sums after=labelled to=${app}-sums")) {
            kafka.create(1, app.topic("labels"));
            kafka.send(app.topic("labels"), "g", row("label", 0));
            for (int run = 1; run <= 2; run++) {
                app.start();
                kafka.send(app.topic("in"), "k" + run, row("g", 1));
                kafka.await(app.topic("sums"), run);
                app.close();
            }
            assertThat(logs.containing(app.id() + "-"))
                    .anyMatch(line -> line.contains("0 rows read"))
                    .noneMatch(line -> line.matches("(Removing|Rebuilding).*"));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTableWhoseLogIsCutBackAndWrittenAgainIsLoadedAnew(boolean running) throws IOException {
        try (Broker broker = new Broker("num.partitions=1").start();
                Kafka kafka = new Kafka(broker.address());
                App app = Beans.placing(App.on(kafka, Beans.class), "labelled from=${app}-in follow=true to=${app}-out")
                        .with("tributary.topics.${app}-in.kind=rows")
                        .start()) {
            String topic = app.topic("labels");
            kafka.send(topic, "kept", row("kept", 0));
            Path segment = broker.logOf(topic, 0).resolve("00000000000000000000.log");
            long cut = Files.size(segment);
            kafka.send(topic, "lost", row("lost", 0));
            Stream.of("lost", "new").forEach(key -> kafka.send(app.topic("in"), key, row(key, 1)));
            eventually(() -> assertThat(kafka.rows(app.topic("out"))).containsOnlyKeys("lost"));
            if (!running) {
                app.close();
            }

            broker.close();
            try (FileChannel log = FileChannel.open(segment, StandardOpenOption.WRITE)) {
                log.truncate(cut);
            }
            broker.start();
            try (Kafka fresh = new Kafka(broker.address())) {
                Stream.of("new", "newer").forEach(key -> fresh.send(topic, key, row(key, 0)));
            }
            if (!running) {
                app.start();
            }

            eventually(() -> assertThat(kafka.rows(app.topic("out"))).containsOnlyKeys("new"));
            GlobalTable<String, Beans.Row> table =
                    app.bean(GlobalTables.class).table(topic, String.class, Beans.Row.class);
            table.awaitCurrent(PATIENCE);
            assertThat(Stream.of("kept", "lost", "new", "newer")
                            .filter(key -> table.find(key).isPresent()))
                    .containsExactly("kept", "new", "newer");
        }
    }

    private static App sums(Kafka kafka) {
        return Beans.placing(App.on(kafka, "old", Beans.class), "sums from=old-in to=old-sums")
                .streams("topic.delete.retention.ms=200", "topic.segment.ms=100", "topic.min.cleanable.dirty.ratio=0");
    }

    private static void awaitSum(Kafka kafka, int expected) {
        eventually(() -> assertThat(kafka.rows("old-sums")).containsEntry("g", row("all", expected)));
    }
}
