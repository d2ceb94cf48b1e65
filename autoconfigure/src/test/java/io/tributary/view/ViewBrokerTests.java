package io.tributary.view;

import static io.tributary.testing.Shop.ADA;
import static io.tributary.testing.Shop.order;
import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetters;
import io.tributary.function.StreamFunction;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;

@Tag("faults")
class ViewBrokerTests {

    private static final String FIRST = "tributary.joins.with-customer.";
    private static final String SECOND = "tributary.joins.with-product.";

    private final Kafka kafka = Kafka.shared();

    @Test
    void followNeedsAllRowsButALaterStepMayTakeItUpAtAnyTime() {
        try (App app = App.on(kafka, Shop.class).start()) {
            kafka.send(app.topic("customers"), "c1", ADA);
            app.bean(GlobalTables.class)
                    .table(app.topic("customers"), String.class, Shop.Customer.class)
                    .awaitCurrent(Duration.ofMinutes(1));
            Stream.of("o1", "o2").forEach(key -> kafka.send(app.topic("orders"), key, order("c1")));
            awaitResults(app, "o1=Ada/p1?", "o2=Ada/p1?");
            app.close();

            assertThat(app.with(FIRST + "follow=true").failure())
                    .contains("has follow for the first time", "new pipeline");
            kafka.send(app.topic("orders"), "o2", order("nobody"));
            app.with(FIRST + "pipeline=view").start();
            awaitResults(app, "o1=Ada/p1?", "o2=null");
            app.close();

            kafka.send(app.topic("products"), "p1", "{\"title\":\"Tea\"}");
            app.with(SECOND + "follow=true").start();
            awaitResults(app, "o1=Ada/Tea", "o2=null");
            app.close();

            app.with(FIRST + "follow=false", SECOND + "follow=false").start().close();
            assertThat(app.with(FIRST + "follow=true").failure()).contains("has follow again", "state-name");
        }
    }

    @Test
    void aRollToOtherCodeRewritesOnlyTheResultsThatDiffer() {
        String id = Kafka.unique("roll");
        try (App before = App.on(kafka, id, Greeting.class)
                        .with("greeting=Hello")
                        .start()
                        .awaitRunning();
                App after = App.on(kafka, id, Greeting.class).with("greeting=Dear")) {
            kafka.send(id + "-names", "a", "Ada");
            before.bean(GlobalTables.class)
                    .table(id + "-names", String.class, String.class)
                    .awaitCurrent(Duration.ofMinutes(1));
            kafka.send(id + "-orders", "o1", "a");
            kafka.send(id + "-orders", "o2", "nobody");
            awaitResults(before, "o1=Hello Ada", "o2=?");
            after.start();
            before.close();
            awaitResults(after, "o1=Dear Ada", "o2=?");
            assertThat(kafka.read(id + "-enriched"))
                    .filteredOn(result -> result.key().equals("o2"))
                    .hasSize(1);
        }
    }

    @Test
    void aRebuiltTableMendsALetterWithoutReplayAndTheMetersShowIt() throws Exception {
        try (App app = App.on(kafka, Shop.class)
                .complete()
                .with(
                        FIRST + "follow=true",
                        SECOND + "follow=true",
                        "management.endpoints.web.exposure.include=tributary")
                .start()
                .awaitRunning()) {
            kafka.send(app.topic("customers"), "c1", ADA);
            kafka.send(app.topic("customers"), "c2", "{");
            kafka.send(app.topic("orders"), "o1", order("c1"));
            kafka.send(app.topic("orders"), "o2", order("c2"));
            DeadLetters letters = app.bean(DeadLetters.class);
            eventually(() -> assertThat(letters.find(DeadLetterQuery.all())).hasSize(1));
            awaitResults(app, "o1=Ada/p1?");

            kafka.delete(app.topic("customers"));
            kafka.create(2, app.topic("customers"));
            kafka.send(app.topic("customers"), "c2", "{\"name\":\"Eve\"}");
            awaitResults(app, "o1=null", "o2=Eve/p1?");
            eventually(() -> {
                assertThat(letters.find(DeadLetterQuery.all())).isEmpty();
                assertThat(Stream.of("rows", "unmatched", "lag")
                                .map(name -> app.bean(MeterRegistry.class)
                                        .get("tributary.view." + name)
                                        .tag("step", "withCustomer")
                                        .gauge()
                                        .value()))
                        .containsExactly(2.0, 1.0, 0.0);
            });
            assertThat(app.get("/actuator/tributary").body()).contains("\"view\":{\"rows\":2,\"unmatched\":1");
        }
    }

    @Test
    void aLineThatTurnsUnreadableFailsItsOrderAlsoAfterARestart() {
        ViewModel model = new ViewModel(1);
        try (App app = model.configure(App.on(kafka, ModelSteps.class)).start()) {
            kafka.send(app.topic("customers"), "c1", "{\"name\":\"Ada\"}");
            kafka.send(app.topic("lines"), "l1", "{\"order\":\"o1\",\"product\":\"p1\"}");
            kafka.send(app.topic("orders"), "o1", ViewModel.json(new ViewModel.Order("o1", 1, "c1", "", 0)));
            eventually(() -> assertThat(model.index.rows.get("o1")).contains("[\"?\"]"));
            app.close();
            kafka.send(app.topic("lines"), "l1", "{");
            app.start().close();
            app.start();
            kafka.send(app.topic("orders"), "o1", ViewModel.json(new ViewModel.Order("o1", 2, "c1", "", 0)));
            eventually(() -> assertThat(app.bean(DeadLetters.class).find(DeadLetterQuery.all()))
                    .singleElement()
                    .matches(letter -> letter.valueText().contains("\"version\":2")));
            assertThat(model.index.rows.get("o1")).contains("\"version\":1", "[\"?\"]");
            kafka.send(app.topic("lines"), "l1", null);
            eventually(() -> assertThat(model.index.rows.get("o1")).contains("\"version\":2", "[]"));
        }
    }

    private void awaitResults(App app, String... pairs) {
        eventually(() -> assertThat(Message.latest(kafka.read(app.topic("enriched"))).entrySet().stream()
                        .map(Object::toString)
                        .filter(pair ->
                                !pair.endsWith("=null") || List.of(pairs).contains(pair)))
                .containsExactlyInAnyOrder(pairs));
    }

    static class Greeting {
        @Bean
        @StreamFunction(from = "${app}-orders", follow = true, to = "${app}-enriched")
        UnaryOperator<String> step(
                GlobalTables tables, @Value("${app}") String app, @Value("${greeting}") String greeting) {
            GlobalTable<String, String> names = tables.table(app + "-names", String.class, String.class);
            return id -> names.find(id).map(name -> greeting + " " + name).orElse("?");
        }
    }
}
