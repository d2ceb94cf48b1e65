package io.tributary.operations;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Tracer;
import io.tributary.command.Desk;
import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;

class ObservabilityBrokerTests {

    private final Kafka kafka = Kafka.shared();

    @Test
    void metersAddUpAndTheEndpointShowsThemWithoutRecordsOrCredentials() throws Exception {
        App app = App.on(kafka, Shop.class, OddName.class)
                .complete()
                .streams("sasl.jaas.config=x.Module required password=\"hunter2\";");
        try (app) {
            app.with("tributary.joins.with-customer.wait-for=1h", "management.endpoints.web.exposure.include=tributary")
                    .start();
            kafka.send(app.topic("customers"), "c1", "{\"name\":\"Confidential\"}");
            kafka.send(app.topic("customers"), "bad", "{");
            List<String> orders = Arrays.asList(
                    Shop.order("c1"),
                    Shop.order("c1"),
                    Shop.order("c1", "throw"),
                    "Confidential",
                    null,
                    Shop.order("late"),
                    Shop.order("bad"),
                    Shop.order(null));
            IntStream.range(0, orders.size())
                    .forEach(index -> kafka.send(app.topic("orders"), "o" + index, orders.get(index)));
            MeterRegistry meters = app.bean(MeterRegistry.class);

            eventually(() -> assertThat(List.of(
                            sum(meters, "tributary.step.records", "event", "in"),
                            sum(meters, "tributary.step.records", "event", "out"),
                            sum(meters, "tributary.step.dead.letters"),
                            sum(meters, "tributary.step.drops"),
                            meters.get("tributary.step.waiting")
                                    .tag("step", "withCustomer")
                                    .gauge()
                                    .value()))
                    .containsExactly(8.0, 2.0, 3.0, 1.0, 2.0));
            assertThat(sum(meters, "tributary.step.records", "event", "hit")).isEqualTo(3);
            assertThat(sum(meters, "tributary.step.dead.letters", "reason", "miss"))
                    .isOne();
            assertThat(meters.get("tributary.step.time")
                            .tag("step", "withCustomer")
                            .functionTimer()
                            .count())
                    .isEqualTo(3);
            assertThat(meters.get("tributary.table.rows")
                            .tag("table", app.topic("customers"))
                            .gauge()
                            .value())
                    .isEqualTo(2);
            assertThat(meters.get("tributary.table.cache.hit.ratio")
                            .tag("table", app.topic("products"))
                            .gauge()
                            .value())
                    .isEqualTo(0.5);
            eventually(() -> assertThat(meters.get("tributary.table.unreadable")
                            .tag("table", app.topic("customers"))
                            .functionCounter()
                            .count())
                    .isPositive());

            assertThat(app.get("/actuator/tributary").body())
                    .contains("\"name\":\"withCustomer\"", "Shop$CustomerOrder", "\"waiting\":2", app.deadLetters())
                    .doesNotContain("Confidential", "hunter2", kafka.address());
            assertThat(app.get("/actuator/tributary/mermaid").body())
                    .startsWith("flowchart LR\n")
                    .contains("Join withCustomer<br>8 in, 2 out", "Function a#34;#93;#60;b#62;<br>");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aTracePassesFromTheClientThroughHandlerAndJoinAndCallsAreMetered(int concurrency) {
        try (App app = App.on(kafka, Desk.class, Following.class)
                .with("tributary.joins.traced.concurrency=" + concurrency)
                .complete()
                .start()) {
            Tracer tracer = app.bean(Tracer.class);
            String trace = Observation.createNotStarted("request", app.bean(ObservationRegistry.class))
                    .observe(() -> {
                        Desk.answer(Desk.client(app, app).send("k", new Desk.Ask("hello")));
                        return tracer.currentSpan().context().traceId();
                    });

            Message joined = kafka.await(app.topic("joined"), 1).get(0);
            String replies = kafka.read(app.topic("commands")).get(0).header(KafkaHeaders.REPLY_TOPIC);
            assertThat(joined.value()).as("the trace that the joiner ran in").isEqualTo(trace);
            assertThat(List.of(
                            kafka.read(app.topic("events")).get(0),
                            joined,
                            kafka.read(replies).get(0)))
                    .allMatch(message -> message.header("traceparent").contains(trace));

            Desk.failure(Desk.client(app, app).send("k", new Desk.Ask("reject")));
            MeterRegistry meters = app.bean(MeterRegistry.class);
            assertThat(Stream.of("ok", "rejected"))
                    .allMatch(outcome -> meters.get("tributary.commands")
                                    .tag("outcome", outcome)
                                    .timer()
                                    .count()
                            == 1);
            assertThat(meters.get("tributary.commands.in.flight").gauge().value())
                    .isZero();
            eventually(() -> assertThat(meters.get("tributary.responses")
                            .tag("outcome", "delivered")
                            .functionCounter()
                            .count())
                    .isEqualTo(2));
        }
    }

    private static double sum(MeterRegistry meters, String name, String... tags) {
        return meters.get(name).tag("step", "withCustomer").tags(tags).functionCounters().stream()
                .mapToDouble(FunctionCounter::count)
                .sum();
    }

    static class OddName {
        @Bean("a\"]<b>")
        @StreamFunction(after = "withProduct", to = "${app}-odd")
        Function<String, String> odd() {
            return value -> value;
        }
    }

    static class Following {
        @Bean
        @GlobalJoin(from = "${app}-events", table = "${app}-table", type = JoinType.LEFT, to = "${app}-joined")
        ValueJoiner<String, String, String> traced(Tracer tracer) {
            return (event, row) -> tracer.currentSpan().context().traceId();
        }
    }
}
