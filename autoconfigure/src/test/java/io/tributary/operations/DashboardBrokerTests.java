package io.tributary.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.tributary.command.Desk;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DashboardBrokerTests {
    @Test
    void everyMeterThatTheDashboardAndTheAlertsNameExists() throws IOException {
        try (App app = App.on(Kafka.shared(), Shop.class, Desk.class).complete().start()) {
            Desk.answer(Desk.client(app, app).send("k", new Desk.Ask("hello")));
            List<String> existing = app.bean(MeterRegistry.class).getMeters().stream()
                    .flatMap(DashboardBrokerTests::inPrometheus)
                    .toList();

            for (String file : List.of("grafana-dashboard.json", "prometheus-alerts.yml")) {
                assertThat(Pattern.compile("tributary_[a-z_]+")
                                .matcher(Files.readString(Path.of("../docs", file)))
                                .results()
                                .map(match -> match.group()))
                        .hasSizeGreaterThan(5)
                        .isSubsetOf(existing);
            }
        }
    }

    private static Stream<String> inPrometheus(Meter meter) {
        Stream<String> suffixes = switch (meter.getId().getType()) {
            case COUNTER -> Stream.of("_total");
            case TIMER -> Stream.of("_seconds_count", "_seconds_sum");
            default -> Stream.of(meter instanceof TimeGauge ? "_seconds" : "");
        };
        return suffixes.map(suffix -> meter.getId().getName().replace('.', '_') + suffix);
    }
}
