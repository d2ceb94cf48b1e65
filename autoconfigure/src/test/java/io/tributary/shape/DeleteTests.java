package io.tributary.shape;

import static io.tributary.shape.Beans.offline;
import static io.tributary.shape.Beans.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.plan.internal.DeleteFlow;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Logs;
import io.tributary.testing.Message;
import io.tributary.topology.Steps;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Produced;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeleteTests {
    @Test
    void aCopyOfATableLosesItsDeletedRows() {
        try (Driver driver = offline("copy from=raw to=app-labels", "labelled from=in to=out")
                .drive()) {
            driver.send("raw", "c1", row("Ann", 0))
                    .send("in", "o1", row("c1", 1))
                    .send("raw", "c1", null)
                    .send("in", "o2", row("c1", 2));

            assertThat(driver.pairs("out")).containsExactly("o1=" + row("Ann", 1));
            assertThat(driver.deadLetters()).extracting(Message::reason).containsExactly("miss");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sums from=joined to=out", "sums after=labelled to=out"})
    void aDeleteAndADroppedMissPassAJoinToItsAggregate(String aggregate) {
        try (Driver driver =
                offline("labelled from=in to=joined on-miss=drop", aggregate).drive()) {
            driver.send("app-labels", "c1", row("NL", 0))
                    .send("in", "o1", row("c1", 10))
                    .send("in", "o1", null)
                    .send("in", "o1", row("c1", 5))
                    .send("in", "o1", row("nobody", 5));

            assertThat(driver.pairs("out"))
                    .containsExactly("NL=" + row("all", 10), "NL=null", "NL=" + row("all", 5), "NL=null");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"large", "maybe"})
    void aRowThatIsFilteredLeavesItsAggregate(String filter) {
        try (Driver driver =
                offline(filter + " from=in", "sums after=" + filter + " to=out").drive()) {
            driver.send("in", "o1", row("a", 100)).send("in", "o1", row("a", 10));

            assertThat(driver.pairs("out")).containsExactly("a=" + row("all", 100), "a=null");
            assertThat(driver.app().stats(filter).drops().byName()).containsEntry("filtered", 1L);
        }
    }

    @Test
    void afterADeadLetterThePreviousVersionStands() {
        try (Driver driver = offline("copy from=in to=out on-delete=pass").drive()) {
            driver.send("in", "k", row("a", 1)).send("in", "k", row("a", 13)).send("in", null, null);

            assertThat(driver.pairs("out")).containsExactly("k=" + row("a", 1));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"copy from=in to=out", "copy from=in to=app-labels on-delete=drop"})
    void aStreamDropsDeletes(String step) {
        try (Driver driver = offline(step, "labelled from=other to=out").drive()) {
            driver.send("in", "k", null);

            assertThat(driver.app().stats("copy").drops().byName()).containsEntry("null-value", 1L);
            assertThat(driver.kafkas().producedTopicNames()).isEmpty();
        }
    }

    @Test
    void aDeleteWaitsBehindAParkedRecordWithItsKey() {
        try (Driver driver =
                offline("labelled from=in to=out wait-for=1m on-delete=pass").drive()) {
            driver.send("in", "k", row("late", 1)).send("in", "k", null).send("in", "other", null);
            driver.send("app-labels", "late", row("NL", 0)).run(Duration.ofMillis(200));

            assertThat(driver.pairs("out")).containsExactly("other=null", "k=" + row("NL", 1), "k=null");
        }
    }

    @Test
    void aSinkThatTakesTheKeySeesTheDeletesOfATableAndNoOthers() {
        try (Driver driver = offline("sums from=in", "copy after=sums", "saved after=copy", "seen after=sums")
                .drive()) {
            driver.send("in", "k", row("a", 1)).send("in", "k", null);

            assertThat(driver.app().bean(Beans.class).sunk).containsExactlyInAnyOrder("a=1", "1", "a=null");
        }
        try (Driver driver = offline("saved from=in").drive()) {
            driver.send("in", "k", row("a", 1)).send("in", "k", null);

            assertThat(driver.app().bean(Beans.class).sunk).containsExactly("k=1");
        }
    }

    @Test
    void aRowThatChangesItsRouteLeavesTheOldOne() {
        try (Driver driver = offline("copy from=in on-delete=pass route-by=group routes=a=out-a,b=out-b")
                .drive()) {
            driver.send("in", "k", row("a", 1)).send("in", "k", row("b", 2)).send("in", "k", null);

            assertThat(driver.pairs("out-a")).containsExactly("k=" + row("a", 1), "k=null", "k=null");
            assertThat(driver.pairs("out-b")).containsExactly("k=null", "k=" + row("b", 2), "k=null");
        }
    }

    @Test
    void handWrittenDslIsGivenNoDeleteThatItHasNotAskedFor() {
        try (Driver driver = offline("large from=in", "sums after=large to=out")
                .adding(ByHand.class)
                .drive()) {
            driver.send("in", "k", row("a", 60)).send("in", "k", row("a", 1)).send("in", "k", null);

            assertThat(driver.pairs("groups")).containsExactly("k=a");
            assertThat(driver.pairs("out")).hasSize(2);
        }
    }

    @Test
    void aLoopIsReportedAndNoDeleteCirclesInIt() {
        try (Logs logs = new Logs(DeleteFlow.class.getName());
                Driver driver = offline(
                                "copy from=in to=app-labels",
                                "large from=app-labels to=in",
                                "labelled from=other to=out")
                        .drive()) {
            driver.send("in", "k", row("a", 1)).send("in", "k", null);

            assertThat(driver.pairs("app-labels")).containsExactly("k=" + row("a", 1));
            assertThat(logs.containing("form a loop through their topics: copy to large to copy"))
                    .hasSize(1);
        }
    }

    @Test
    void reKeyingATableIntoAnAggregateIsWarnedOf() {
        try (Logs logs = new Logs(DeleteFlow.class.getName());
                App app = offline(
                        "maybe from=app-labels new-key=group",
                        "sums after=maybe to=out",
                        "labelled from=other to=joined")) {
            app.start();

            assertThat(logs.containing("Function 'maybe' splits or re-keys the rows of a table"))
                    .hasSize(1);
        }
    }

    static class ByHand {
        ByHand(Steps steps) {
            steps.output("large", String.class, Beans.Row.class)
                    .mapValues(Beans.Row::group)
                    .to("groups", Produced.with(Serdes.String(), Serdes.String()));
        }
    }
}
