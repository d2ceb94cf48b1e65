package io.tributary.runtime.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.format.Pinned;
import io.tributary.internal.HeaderSets;
import io.tributary.testing.Driver;
import io.tributary.testing.Message;
import io.tributary.testing.Shop;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StoredRecordTests {

    @Test
    void thePinnedSampleIsRead() {
        StoredRecord parked = StoredRecord.fromBytes(Pinned.FIRST.bytes("parked0.value"));

        assertThat(parked.deadline())
                .isEqualTo(Driver.START.plus(Duration.ofHours(1)).toEpochMilli());
        assertThat(parked.timestamp()).isEqualTo(Driver.START.toEpochMilli());
        assertThat(parked.source()).hasToString("app-orders-0@0");
        assertThat(Stream.of(
                                parked.awaited().key().get(),
                                parked.source().key(),
                                parked.source().value(),
                                HeaderSets.bytes(parked.headers(), "h"),
                                parked.value())
                        .map(Message::text))
                .containsExactly(
                        "p1", "o1", Shop.order("c1"), "v", "{\"order\":" + Shop.order("c1") + ",\"customer\":\"Ada\"}");
    }
}
