package io.tributary.streams.internal.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.format.Pinned;
import io.tributary.plan.internal.State;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeployedPlanTests {

    @Test
    void theNoteIsWrittenAndReadAsPinned() {
        State rows = new State("rows", State.Medium.DISK, State.Content.ALL_ROWS);
        DeployedPlan plan = new DeployedPlan(
                "0123456789ab",
                List.of(new DeployedStep("sums", "apart", "in", true, false, Map.of("app-sums.rows-changelog", rows))));
        assertThat(plan.toBytes()).isEqualTo(Pinned.SECOND.bytes("direct.plan"));
        assertThat(DeployedPlan.fromBytes(Pinned.SECOND.bytes("direct.plan"), List.of(State.HELD, rows)))
                .isEqualTo(plan);
    }
}
