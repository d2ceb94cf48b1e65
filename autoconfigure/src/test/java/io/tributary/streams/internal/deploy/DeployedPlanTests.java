package io.tributary.streams.internal.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.format.Pinned;
import io.tributary.plan.internal.State;
import io.tributary.serde.internal.KeyForm;
import io.tributary.testing.Message;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeployedPlanTests {

    @Test
    void theNoteIsWrittenAndReadAsPinned() {
        State rows = new State("rows", State.Medium.DISK, State.Content.ALL_ROWS);
        DeployedPlan plan = new DeployedPlan(
                "0123456789ab",
                List.of(new DeployedStep(
                        "sums", "apart", "in", true, false, Map.of("app-sums.rows-changelog", rows), KeyForm.UNKNOWN)));
        assertThat(plan.toBytes()).isEqualTo(Pinned.SECOND.bytes("direct.plan"));
        assertThat(DeployedPlan.fromBytes(Pinned.SECOND.bytes("direct.plan"), List.of(State.HELD, rows)))
                .isEqualTo(plan);

        plan.byId().replaceAll((id, step) -> step.with(new KeyForm("plain text")));
        assertThat(plan.toBytes())
                .startsWith(Pinned.SECOND.bytes("direct.plan"))
                .endsWith(Message.bytes("\0\0\0\nplain text"));
        assertThat(DeployedPlan.fromBytes(plan.toBytes(), List.of(rows))).isEqualTo(plan);
    }

    @Test
    void theNotesInTheTopicAreWrittenAndReadAsPinned() {
        Progress progress = new Progress(Map.of("in", new Progress.Seen("id", 9, Map.of(1, 7L))));
        byte[] pinned = HexFormat.of()
                .parseHex("01" + "00000001" + "00000002696e" + "000000026964" + "0000000000000009" + "00000001"
                        + "00000001" + "0000000000000007");
        assertThat(progress.toBytes().get()).isEqualTo(pinned);
        assertThat(Progress.fromBytes(pinned)).isEqualTo(progress);

        PlanNote.Noted noted = new PlanNote.Noted(new DeployedPlan("f", List.of()), 5);
        byte[] note =
                HexFormat.of().parseHex("01" + "0000000a" + "01" + "0000000166" + "00000000" + "0000000000000005");
        assertThat(noted.toBytes()).isEqualTo(note);
        assertThat(PlanNote.Noted.fromBytes(note, List.of())).isEqualTo(noted);
    }
}
