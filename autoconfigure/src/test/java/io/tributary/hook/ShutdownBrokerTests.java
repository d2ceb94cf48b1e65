package io.tributary.hook;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Waits;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.core.env.Environment;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

class ShutdownBrokerTests {

    @Test
    void aStepThatNeverEndsHoldsShutdownOnlyForTheTimeout() {
        Books books = new Books();
        try (App app = App.on(Kafka.shared(), Books.Beans.class)
                .withBean(books)
                .with("tributary.shutdown-timeout=2s", "spring.lifecycle.timeout-per-shutdown-phase=5m")
                .start()) {
            Kafka.shared().send(app.topic("in"), "k", "block");
            eventually(() -> assertThat(books.running).hasValue(1));

            new Thread(app::close).start();

            // The default timeout of 30 s cannot have passed by then, in Streams' close or in the wait for the step.
            Waits.patiently()
                    .atMost(Duration.ofSeconds(25))
                    .until(() -> !app.context().isActive());
            assertThat(books.running).hasValue(1);
            assertThat(books.count("cleanup")).isEqualTo(books.count("setup"));
        } finally {
            books.letGo.countDown();
        }
    }

    @Test
    void aRequestInFlightStillReadsATable() throws Exception {
        try (App app = App.on(Kafka.shared(), Lookup.class).complete().start()) {
            Kafka.shared().send(app.topic("table"), "k", "row");
            Lookup lookup = app.bean(Lookup.class);
            FutureTask<HttpResponse<String>> request = new FutureTask<>(() -> app.get("/row"));
            new Thread(request).start();
            Waits.block(lookup.entered);

            new Thread(app::close).start();
            eventually(() -> assertThat(app.bean(ApplicationAvailability.class).getReadinessState())
                    .isEqualTo(ReadinessState.REFUSING_TRAFFIC));
            Waits.steadily(
                    Duration.ofSeconds(2),
                    () -> assertThat(app.state().isRunningOrRebalancing()).isTrue());
            lookup.letGo.countDown();

            assertThat(request.get().body()).isEqualTo("row");
            eventually(() -> assertThat(app.context().isActive()).isFalse());
        }
    }

    @RestController
    static class Lookup {

        final CountDownLatch entered = new CountDownLatch(1);
        final CountDownLatch letGo = new CountDownLatch(1);
        private final GlobalTable<String, String> table;

        Lookup(GlobalTables tables, Environment environment) {
            table = tables.table(environment.getProperty("app") + "-table", String.class, String.class);
        }

        @GetMapping("/row")
        String row() {
            entered.countDown();
            Waits.block(letGo);
            table.awaitCurrent(Duration.ofSeconds(30));
            return table.find("k").orElseThrow();
        }
    }
}
