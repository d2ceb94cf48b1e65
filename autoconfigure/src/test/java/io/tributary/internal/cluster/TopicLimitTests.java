package io.tributary.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class TopicLimitTests {

    @Test
    void minusOneMeansForEver() {
        assertThat(TopicLimit.deleteRetention(Map.of("delete.retention.ms", "-1")))
                .isEqualTo(Long.MAX_VALUE);
        assertThat(TopicLimit.deleteRetention(Map.of("delete.retention.ms", "0")))
                .isZero();
        assertThat(TopicLimit.deleteRetention(Map.of())).isEqualTo(86_400_000);
        assertThat(TopicLimit.of(Map.of("segment.bytes", "-1", "message.timestamp.before.max.ms", "-1"), 1_000))
                .isEqualTo(TopicLimit.ofSize(1_000));
    }
}
