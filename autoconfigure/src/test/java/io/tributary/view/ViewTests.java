package io.tributary.view;

import static io.tributary.testing.Shop.ADA;
import static io.tributary.testing.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.DeadLetters;
import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.runtime.internal.DropReason;
import io.tributary.shape.Beans;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.DriverTopics;
import io.tributary.testing.Message;
import io.tributary.testing.Service;
import io.tributary.testing.Shop;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.util.Assert;

class ViewTests {

    static final String STEP = "tributary.joins.with-customer.";
    private static final Duration A_LOOK = Duration.ofMillis(200);

    @Test
    void aMissIsADeleteAndTheResultComesWithTheRow() {
        try (Driver driver = shop().drive()) {
            driver.send("app-orders", "o1", order("c1"));
            driver.send("app-customers", "c1", ADA).advance(A_LOOK);
            driver.send("app-products", "p1", "{\"title\":\"Tea\"}").advance(A_LOOK);
            driver.send("app-customers", "c1", "{\"name\":\"Ada\",\"unused\":1}")
                    .advance(A_LOOK);
            driver.send("app-orders", "o1", order("c1", "same result"));
            driver.send("app-customers", "c1", null).advance(A_LOOK);
            driver.send("app-orders", "o1", null).send("app-orders", "o1", null);
            assertThat(driver.pairs("app-enriched")).containsExactly("o1=Ada/p1?", "o1=Ada/Tea", "o1=null");
            assertThat(driver.deadLetters()).isEmpty();
            assertThat(driver.app().stats("withProduct").drops().get(DropReason.UNCHANGED))
                    .isEqualTo(2);
            assertThat(driver.kafkas().getAllStateStores().keySet())
                    .filteredOn(name -> name.endsWith(".view"))
                    .containsExactly("with-customer.view");
            assertThat(driver.kafkas().getKeyValueStore("with-customer.view").all())
                    .toIterable()
                    .hasSize(1);
        }
    }

    @Test
    void aRowFromBeforeTheViewMayHaveAResultThatMustGo() {
        try (Driver driver = shop().drive()) {
            driver.send(
                    "app-orders",
                    new TestRecord<>(Message.bytes("old"), Message.bytes(order("c1")), Driver.START.minusSeconds(60)));
            driver.send("app-customers", "c1", ADA).advance(A_LOOK);
            assertThat(driver.read("app-enriched"))
                    .extracting(Message::pair, Message::timestamp)
                    .containsExactly(
                            tuple("old=null", Driver.START.minusSeconds(60).toEpochMilli()),
                            tuple("old=Ada/p1?", Driver.START.plus(A_LOOK).toEpochMilli()));
        }
    }

    @Test
    void aFailureIsOneOpenLetterUntilTheRowMends() {
        DriverTopics topics = new DriverTopics();
        try (Driver driver = topics.drive(shop())) {
            DeadLetters letters = driver.app().bean(DeadLetters.class);
            driver.send("app-customers", "c1", ADA)
                    .send("app-customers", "c2", ADA)
                    .send("app-orders", "o1", order("c1"))
                    .send("app-orders", "o2", order("c2"));
            driver.send("app-customers", "c1", "{").advance(A_LOOK);
            driver.send("app-orders", "o1", order("c1", "again"));
            assertThat(letters.replay(DeadLetterQuery.all())).isOne();
            assertThat(letters.find(DeadLetterQuery.all()))
                    .extracting(DeadLetter::keyText, DeadLetter::reason, DeadLetter::attempts)
                    .containsExactly(tuple("o1", DeadLetterReason.UNREADABLE_ROW, 2));
            driver.send("app-customers", "c1", "{\"name\":\"Eve\"}").advance(A_LOOK);
            assertThat(letters.find(DeadLetterQuery.all())).isEmpty();
            assertThat(driver.pairs("app-enriched")).containsExactly("o1=Ada/p1?", "o2=Ada/p1?", "o1=Eve/p1?");
        }
    }

    @Test
    void aRowThatCannotBeKeptNeverGoesBackToItsEarlierVersion() {
        DriverTopics topics = new DriverTopics();
        try (Driver driver = topics.drive(shop())) {
            DeadLetters letters = driver.app().bean(DeadLetters.class);
            driver.send("app-customers", "c1", ADA)
                    .send("app-orders", "o1", order("c1"))
                    .send("app-orders", null, order("c1"));
            driver.send("app-orders", "o1", order("c2", "x".repeat(1_100_000)));
            driver.send("app-customers", "c1", "{\"name\":\"Eve\"}").advance(A_LOOK);
            assertThat(letters.find(DeadLetterQuery.all()))
                    .extracting(letter -> letter.failure().message())
                    .satisfiesExactly(
                            first -> assertThat(first).contains("has no key"),
                            second -> assertThat(second).contains("the limit of 'app-with-customer.view-changelog'"));
            driver.send("app-orders", "o1", null);
            assertThat(letters.find(DeadLetterQuery.all())).hasSize(1);
            assertThat(driver.pairs("app-enriched")).containsExactly("o1=Ada/p1?", "o1=null");
        }
    }

    @Test
    void settleMakesOneResultOfChangesThatComeTogetherAndWaitsTenTimesAtMost() {
        try (Driver driver = shop().with(STEP + "settle=1s").drive()) {
            driver.send("app-orders", "o1", order("c1")).run(Duration.ofMillis(600));
            driver.send("app-customers", "c1", ADA).run(Duration.ofMillis(900));
            assertThat(driver.pairs("app-enriched")).isEmpty();
            driver.run(Duration.ofMillis(400));
            assertThat(driver.pairs("app-enriched")).containsExactly("o1=Ada/p1?");
            for (int count = 0; count < 21; count++) {
                assertThat(driver.pairs("app-enriched")).isEmpty();
                driver.send("app-products", "p1", "{\"title\":\"t" + count + "\"}")
                        .run(Duration.ofMillis(500));
            }
            assertThat(driver.pairs("app-enriched")).containsExactly("o1=Ada/t20");
        }
    }

    @Test
    void aTableMayBeTheSourceOrAnotherViewsOutput() {
        try (Driver driver = App.offline(Staff.class).drive()) {
            driver.send("staff", "b", "Bo,a")
                    .send("desks", "d1", "b")
                    .send("staff", "a", "Al,a")
                    .run(Duration.ofSeconds(1));
            assertThat(Message.latest(driver.read("signs"))).isEqualTo(Map.of("d1", "Bo under Al"));
            driver.send("staff", "a", "Alma,a").run(Duration.ofSeconds(1));
            assertThat(driver.pairs("signs")).containsExactly("d1=Bo under Alma");
        }
    }

    @Test
    void tooManyLookupsAreALetterEvenIfTheCodeCatchesThat() {
        try (Driver driver = App.offline(Greedy.class).drive()) {
            driver.send("in", "most", "20000").send("in", "more", "20001");
            driver.send("rows", "19999", "x").advance(A_LOOK);
            assertThat(driver.pairs("out")).containsExactly("most=0", "most=1");
            assertThat(driver.deadLetters())
                    .singleElement()
                    .extracting(letter -> letter.header(KafkaHeaders.DLT_EXCEPTION_MESSAGE))
                    .asString()
                    .contains("over 20000 different lookups");
        }
    }

    @Test
    void moreChangesThanAreWorthNotingLeadToASweep() {
        try (Driver driver = App.offline(Greedy.class).drive()) {
            driver.send("in", "k", "3");
            IntStream.range(0, 1_100).forEach(number -> driver.send("rows", "" + number, "x"));
            driver.advance(A_LOOK);
            driver.send("rows", "1", null).run(A_LOOK);
            assertThat(driver.pairs("out")).containsExactly("k=0", "k=3", "k=2");
        }
    }

    @Test
    void aStepThatTakesAnOptionalDoesNotFlicker() {
        try (Driver driver = Beans.offline(
                        "labelled from=in follow=true",
                        "maybe after=labelled follow=true",
                        "or-else after=maybe follow=true to=out")
                .drive()) {
            driver.send("app-labels", "a", Beans.row("x", 0)).send("in", "k", Beans.row("a", 1));
            driver.send("app-labels", "a", Beans.row("y", 0)).advance(A_LOOK);
            driver.send("in", "k", Beans.row("a", 60))
                    .send("in", "k", Beans.row("a", 2))
                    .send("in", "k", null);
            assertThat(driver.pairs("out")).containsExactly("k=none", "k=y", "k=none", "k=null");
        }
    }

    @Test
    void aRowThatFailsWhileAnIndexIsBehindMendsWhenThatCatchesUp() {
        Service service = new Service();
        try (Driver driver = App.offline(Mapped.class).withBean(service).drive()) {
            driver.send("rows", "r1", "k");
            service.down.set(true);
            driver.send("rows", "r2", "other").send("in", "k", "v").run(Duration.ofSeconds(1));
            assertThat(driver.deadLetters()).hasSize(1);
            service.down.set(false);
            driver.send("rows", "r3", "other").run(Duration.ofSeconds(1));
            assertThat(driver.pairs("out")).containsExactly("k=v[k]");
        }
    }

    @Test
    void aReplayGivesASinkTheCurrentResultThoughALaterVersionDidNotReachIt() {
        DriverTopics topics = new DriverTopics();
        try (Driver driver =
                topics.drive(Beans.offline("labelled from=in follow=true", "copy after=labelled to=out"))) {
            Beans beans = driver.app().bean(Beans.class);
            beans.beforeCall = (step, row) -> Assert.state(!step.equals("copy"), "broken");
            driver.send("app-labels", "a", Beans.row("x", 0)).send("app-labels", "b", Beans.row("x", 0));
            driver.send("in", "k", Beans.row("a", 1));
            beans.beforeCall = (step, row) -> {};
            driver.send("in", "k", Beans.row("b", 1));
            assertThat(driver.app().bean(DeadLetters.class).replay(DeadLetterQuery.all()))
                    .isOne();
            assertThat(driver.pairs("out")).containsExactly("k=" + Beans.row("x", 1));
        }
    }

    static App shop() {
        return App.offline(Shop.class).with(STEP + "follow=true", "tributary.joins.with-product.follow=true");
    }

    static class Staff {
        @Bean
        KeyValueMapper<String, String, String> boss() {
            return (id, person) -> person.split(",", -1)[1];
        }

        @Bean
        KeyValueMapper<String, String, String> owner() {
            return (desk, id) -> id;
        }

        @Bean
        @GlobalJoin(from = "staff", table = "staff", keyMapper = "boss", follow = true, to = "teams")
        ValueJoiner<String, String, String> withBoss() {
            return (person, boss) -> person.split(",", -1)[0] + " under " + boss.split(",", -1)[0];
        }

        @Bean
        @GlobalJoin(from = "desks", table = "teams", keyMapper = "owner", follow = true, to = "signs")
        ValueJoiner<String, String, String> sign() {
            return (id, team) -> team;
        }
    }

    static class Greedy {
        @Bean
        @StreamFunction(from = "in", follow = true, to = "out")
        UnaryOperator<String> step(GlobalTables tables) {
            GlobalTable<String, String> rows = tables.table("rows", String.class, String.class);
            return count -> {
                try {
                    return ""
                            + IntStream.range(0, Integer.parseInt(count))
                                    .filter(number -> rows.find("" + number).isPresent())
                                    .count();
                } catch (RuntimeException swallowed) {
                    return "wrong";
                }
            };
        }
    }

    static class Mapped {
        @Bean
        KeyValueMapper<String, String, String> ofRow(Service service) {
            return (key, row) -> service.call(row);
        }

        @Bean
        @GlobalJoin(from = "in", table = "rows", rowKeyMapper = "ofRow", follow = true, to = "out")
        ValueJoiner<String, List<String>, String> step() {
            return (value, rows) -> value + rows;
        }
    }
}
