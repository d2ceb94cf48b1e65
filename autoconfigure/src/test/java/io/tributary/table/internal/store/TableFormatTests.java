package io.tributary.table.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.format.Pinned;
import io.tributary.testing.Message;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TableFormatTests {

    @Test
    void aCheckpointIsWrittenAndReadAsPinned() {
        Checkpoint checkpoint = new Checkpoint("id", "json", 5, true, Map.of(1, 7L));
        assertThat(checkpoint.toBytes()).isEqualTo(Pinned.SECOND.bytes("direct.checkpoint"));
        assertThat(Checkpoint.fromBytes(Pinned.SECOND.bytes("direct.checkpoint")))
                .isEqualTo(checkpoint);
    }

    @Test
    void landmarksFollowWhatTheSecondReleaseReads() {
        Checkpoint checkpoint = new Checkpoint("id", "json", 5, true, Map.of(1, 7L), Map.of(1, new Landmark(6, 9)));
        assertThat(HexFormat.of().formatHex(checkpoint.toBytes()))
                .isEqualTo(Pinned.SECOND.all().get("direct.checkpoint") + "00000001" + "0000000000000006"
                        + "0000000000000009");
        assertThat(Checkpoint.fromBytes(checkpoint.toBytes())).isEqualTo(checkpoint);
    }

    @Test
    void aRowIsWrittenAndReadAsPinned() {
        RowVersion version = new RowVersion(5, 1, 9);
        StoredRow row = new StoredRow(
                Message.bytes("row"), Message.record("", null, null, "h", "v").headers());
        byte[] pinned = Pinned.SECOND.bytes("direct.row");

        assertThat(version.before(row.toBytes())).isEqualTo(pinned);
        assertThat(RowVersion.of(pinned)).isEqualTo(version);
        assertThat(StoredRow.fromBytes(RowVersion.rest(pinned)))
                .extracting(StoredRow::value, StoredRow::headers)
                .containsExactly(row.value(), row.headers());
    }
}
