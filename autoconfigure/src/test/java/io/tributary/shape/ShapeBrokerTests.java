package io.tributary.shape;

import static io.tributary.shape.Beans.row;
import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.core.env.Environment;

class ShapeBrokerTests {
    private final Kafka kafka = Kafka.shared();

    @Test
    void reKeyedRecordsMeetInOneTaskAndStayParkedThroughARebalanceAndARestart() {
        String id = Kafka.unique("shapes");
        String[] steps = {
            "split from=${app}-in new-key=group",
            "labelled after=split wait-for=1h",
            "sums after=labelled to=${app}-out"
        };
        try (App first = Beans.placing(App.on(kafka, id, Beans.class), steps).start();
                App second = Beans.placing(App.on(kafka, id, Beans.class), steps)) {
            kafka.sendAll(IntStream.range(0, 20)
                    .mapToObj(index -> Message.record(first.topic("in"), "k" + index, row("abcdef", 7))));
            eventually(() -> assertThat(first.stats("labelled").held().sum()).isEqualTo(120));
            second.start().awaitRunning();
            first.close();
            "abcdef"
                    .chars()
                    .forEach(letter -> kafka.send(first.topic("labels"), Character.toString(letter), row("NL", 0)));

            // Twenty versions of six rows: a row that two tasks had counted would show in the sum.
            assertThat(kafka.await(first.topic("out"), 120).get(119).value()).isEqualTo(row("all", 42));
        }
    }

    @Test
    void oneTopicIsATableAndASourceAtOnce() {
        try (App app = Beans.placing(
                        App.on(kafka, Beans.class),
                        "sums from=${app}-labels to=${app}-sums",
                        "labelled from=${app}-in to=${app}-out wait-for=1m",
                        "saved from=${app}-sums")
                .adding(Queries.class)
                .start()) {
            kafka.send(app.topic("labels"), "c1", row("NL", 5));
            kafka.send(app.topic("in"), "o1", row("c1", 1));

            assertThat(kafka.await(app.topic("out"), 1))
                    .extracting(Message::value)
                    .containsExactly(row("NL", 1));
            eventually(() -> assertThat(app.bean(Queries.class).sums.find("NL")).contains(new Beans.Row("all", 5)));
            kafka.send(app.topic("labels"), "c1", null);
            eventually(() -> assertThat(app.bean(Beans.class).sunk).containsExactly("NL=5", "NL=null"));
            eventually(() -> assertThat(app.bean(Queries.class).sums.find("NL")).isEmpty());
        }
    }

    static class Queries {
        final GlobalTable<String, Beans.Row> sums;

        Queries(GlobalTables tables, Environment environment) {
            sums = tables.table(environment.resolvePlaceholders("${app}-sums"), String.class, Beans.Row.class);
        }
    }
}
