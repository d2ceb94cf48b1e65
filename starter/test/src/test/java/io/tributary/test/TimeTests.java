package io.tributary.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.aggregate.Emit;
import io.tributary.aggregate.EventAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.function.Deduplicate;
import java.time.Duration;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;

@TributaryTest(TimeTests.Cards.class)
class TimeTests {

    @Autowired
    Scenario scenario;

    @Test
    void advanceClosesWindowsExpiresEventsAndForgetsIds() {
        scenario.send("payments", "k", new Payment("p1", "card"))
                .send("payments", "k", new Payment("p1", "card"))
                .send("payments", "k", new Payment("p2", "card"));
        assertThat(scenario.values("recent", Long.class)).containsExactly(1L, 2L);
        assertThat(scenario.texts("daily")).isEmpty();

        scenario.advance(Duration.ofMinutes(11));
        assertThat(scenario.values("recent", Long.class)).last().isNull();

        scenario.advance(Duration.ofHours(25));
        assertThat(scenario.texts("daily")).singleElement().asString().contains("\"value\":2");
        assertThat(scenario.send("payments", "k", new Payment("p1", "card")).values("recent", Long.class))
                .last()
                .isEqualTo(1L);
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void mixingTwoFormsOfKeyIsWarnedOf(CapturedOutput log) {
        scenario.send("payments", "k", new Payment("p1", "card")).send("payments", "other", new Payment("p2", "card"));
        assertThat(log).doesNotContain("two rows");

        scenario.sendRaw("payments", "{\"id\":\"k\"}", "{\"id\":\"p3\",\"card\":\"card\"}");
        assertThat(log).contains("'payments' has got one key as a JSON object");
    }

    record Payment(String id, String card) {}

    static class Cards {
        @Bean
        @Deduplicate(from = "payments", within = "1h")
        Function<Payment, String> once() {
            return Payment::id;
        }

        @Bean
        @EventAggregate(after = "once", groupBy = "card", last = "10m", to = "recent")
        TableAggregator<String, Payment, Long> recent() {
            return TableAggregators.count();
        }

        @Bean
        @EventAggregate(after = "once", groupBy = "card", window = "1d", emit = Emit.FINAL, to = "daily")
        TableAggregator<String, Payment, Long> daily() {
            return TableAggregators.count();
        }
    }
}
