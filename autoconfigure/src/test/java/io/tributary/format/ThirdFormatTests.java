package io.tributary.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.replay.internal.Supersessions;
import io.tributary.runtime.internal.records.PartitionedValue;
import io.tributary.shape.Beans;
import io.tributary.testing.Driver;
import io.tributary.testing.DriverTopics;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

/** What views, and steps that split or re-key rows, store. */
class ThirdFormatTests {

    @Test
    void keysAndValuesAreWrittenAsPinned() {
        DriverTopics topics = new DriverTopics();
        try (Driver driver = topics.drive(
                Beans.offline("split from=in follow=true new-key=group", "labelled after=split follow=true to=out"))) {
            driver.send("app-labels", "a", Beans.row("x", 0)).send("in", "k", Beans.row("ab", 1), "h", "v");
            Map<Object, Object> written = new TreeMap<>();
            for (String name : List.of(
                    "split.view-changelog",
                    "split.produced-changelog",
                    "labelled.view-changelog",
                    "labelled.claimed-repartition",
                    "labelled.claims-changelog")) {
                for (ConsumerRecord<byte[], byte[]> record : topics.all("app-" + name)) {
                    // The digest of the code is left out.
                    int from = (record.key().length == 1 && record.key()[0] == 0) ? 1 + Long.BYTES : 0;
                    written.put(
                            name + "." + HexFormat.of().formatHex(record.key()),
                            HexFormat.of().formatHex(record.value(), from, record.value().length));
                }
            }
            written.put(
                    "supersession",
                    HexFormat.of()
                            .formatHex(
                                    ((PartitionedValue) Supersessions.note(7, 0).value()).value()));
            assertThat(written).isEqualTo(Pinned.THIRD.all());
        }
    }
}
