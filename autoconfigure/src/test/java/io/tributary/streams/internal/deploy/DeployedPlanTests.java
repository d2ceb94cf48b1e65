package io.tributary.streams.internal.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.format.Pinned;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeployedPlanTests {

    @Test
    void theNoteIsWrittenAndReadAsPinned() {
        DeployedPlan plan = new DeployedPlan(
                "0123456789ab",
                List.of(new DeployedStep("sums", "apart", "in", true, false, List.of("app-sums.rows-changelog"))));
        assertThat(plan.toBytes()).isEqualTo(Pinned.SECOND.bytes("direct.plan"));
        assertThat(DeployedPlan.fromBytes(Pinned.SECOND.bytes("direct.plan"))).isEqualTo(plan);
    }
}
