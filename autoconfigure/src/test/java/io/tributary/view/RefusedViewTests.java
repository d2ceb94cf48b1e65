package io.tributary.view;

import static io.tributary.view.ViewTests.STEP;
import static io.tributary.view.ViewTests.shop;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.function.StreamFunction;
import io.tributary.shape.Beans;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Logs;
import io.tributary.testing.Shop;
import io.tributary.view.ViewTests.Greedy;
import io.tributary.view.ViewTests.Staff;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;

class RefusedViewTests {

    @Test
    void aViewThatWouldFeedItselfIsRefused() {
        assertThat(App.offline(Greedy.class)
                        .with("tributary.functions.step.to=rows")
                        .failure())
                .contains("Function 'step' follows the table 'rows'", "feed itself");
        assertThat(App.offline(Staff.class)
                        .with("tributary.joins.with-boss.table=signs")
                        .failure())
                .contains("feed itself");
        assertThat(App.offline(Staff.class)
                        .with("tributary.joins.sign.from=teams", "tributary.joins.sign.to=staff")
                        .failure())
                .contains("feed itself");
    }

    @Test
    void twoViewsThatFeedEachOtherThroughAServiceAreStoppedByTheLookup() {
        try (Driver driver = App.offline(Hidden.class, Hidden.Names.class).drive()) {
            driver.send("in", "k", "v").run(Duration.ofSeconds(2));
            assertThat(driver.deadLetters())
                    .singleElement()
                    .extracting(letter -> letter.header(KafkaHeaders.DLT_EXCEPTION_MESSAGE))
                    .asString()
                    .contains("feed itself");
        }
    }

    @Test
    void mistakesFailAtStartup() {
        assertThat(shop().with(STEP + "wait-for=1s").failure()).contains("has follow and waitFor");
        assertThat(shop().with(STEP + "on-delete=drop").failure()).contains("has follow and onDelete = DROP");
        assertThat(shop().with("tributary.topics.app-orders.kind=events").failure())
                .contains("does not take rows", "kind: rows");
        assertThat(App.offline(Shop.class).with(STEP + "settle=1s").failure()).contains("has settle, but not follow");
        assertThat(App.offline(Later.class).failure()).contains("returns a CompletionStage", "set concurrency");
        assertThat(Beans.offline("seen from=in follow=true").failure()).contains("is a sink");
    }

    @Test
    void aJoinWithoutFollowBehindAViewIsWarnedOf() {
        try (Logs logs = new Logs("io.tributary.view");
                App app = App.offline(Shop.class).with(STEP + "follow=true").start()) {
            assertThat(logs.containing("Join 'withProduct' comes after a step with follow"))
                    .hasSize(1);
        }
    }

    static class Hidden {
        @Bean
        @StreamFunction(from = "in", follow = true, to = "a")
        UnaryOperator<String> one(Names names) {
            return value -> value + names.b.find("k");
        }

        @Bean
        @StreamFunction(from = "in", follow = true, to = "b")
        UnaryOperator<String> other(Names names) {
            return value -> value + names.a.find("k");
        }

        static class Names {
            final GlobalTable<String, String> a;
            final GlobalTable<String, String> b;

            Names(GlobalTables tables) {
                a = tables.table("a", String.class, String.class);
                b = tables.table("b", String.class, String.class);
            }
        }
    }

    static class Later {
        @Bean
        @StreamFunction(from = "in", follow = true, to = "out")
        Function<String, CompletableFuture<String>> step() {
            return CompletableFuture::completedFuture;
        }
    }
}
