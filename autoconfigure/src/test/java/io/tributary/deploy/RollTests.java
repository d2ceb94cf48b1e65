package io.tributary.deploy;

import static io.tributary.deploy.Rollout.CURRENT;
import static io.tributary.deploy.Rollout.NO_AGGREGATE;
import static io.tributary.deploy.Rollout.NO_SOURCE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 12, unit = TimeUnit.MINUTES)
class RollTests {
    private static final String[] PLAIN = {NO_SOURCE, NO_AGGREGATE};

    @Test
    @Tag("faults")
    void eachKindOfChangeRollsForwardsAndBack() {
        try (Rollout rollout = new Rollout(CURRENT, PLAIN)) {
            rollout.kafka().send("added", "k", "v");
            for (String[] change : List.of(
                    new String[] {NO_AGGREGATE},
                    new String[] {NO_SOURCE, NO_AGGREGATE, "joins.join.wait-for=300ms"},
                    new String[] {NO_SOURCE, NO_AGGREGATE, "joins.join.pipeline=apart"})) {
                rollout.rollTo(CURRENT, change);
                rollout.rollTo(CURRENT, PLAIN);
            }
            String[] counting = {NO_SOURCE, "aggregates.count.pipeline=counts"};
            rollout.rollTo(CURRENT, counting);
            int sent = rollout.finish();

            assertThat(rollout.kafka().await("count", sent).get(sent - 1).value())
                    .isEqualTo(String.valueOf(sent));
            rollout.kafka().await("added-out", 1);
        }
    }

    /** The plan stays the same, so both releases share the group, and tasks move between them with their held records. */
    @Test
    @Tag("upgrade")
    void theSecondReleaseRollsToTodaysCode() {
        String[] settings = {NO_SOURCE, "joins.join.wait-for=300ms"};
        try (Rollout rollout = new Rollout(onLibrariesOf("release-2"), settings)) {
            rollout.rollTo(CURRENT, settings);
            int sent = rollout.finish();

            assertThat(rollout.kafka().await("count", sent).get(sent - 1).value())
                    .isEqualTo(String.valueOf(sent));
        }
    }

    @Test
    @Tag("upgrade")
    void theFirstReleaseRollsToAnotherPlanOfTodaysCode() {

        try (Rollout rollout =
                new Rollout(onLibrariesOf("release-1"), NO_SOURCE, NO_AGGREGATE, "joins.join.wait-for=300ms")) {
            rollout.rollTo(
                    CURRENT,
                    "joins.join.wait-for=300ms",
                    "joins.join.pipeline=apart",
                    "aggregates.count.pipeline=counts");
            int sent = rollout.finish();

            assertThat(rollout.kafka().await("count", sent).get(sent - 1).value())
                    .isEqualTo(String.valueOf(sent));
        }
    }

    private static String onLibrariesOf(String release) {
        return Path.of("target", "test-classes") + File.pathSeparator
                + Path.of("..", "target", "compatibility", release, "BOOT-INF", "lib") + "/*";
    }
}
