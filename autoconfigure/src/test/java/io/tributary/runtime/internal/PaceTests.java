package io.tributary.runtime.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.tributary.internal.MemoryBudget;
import io.tributary.kafka.internal.PacedClients;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PaceTests {
    private static final TopicPartition PARTITION = new TopicPartition("commands", 0);

    private final MockConsumer<byte[], byte[]> broker = new MockConsumer<>("earliest");
    private final Pace pace = new Pace(partition -> true);
    private final AtomicBoolean isCommitAsked = new AtomicBoolean();
    private Consumer<byte[], byte[]> consumer;

    /** After so slow a commit, the time for the next does not run out in a test. */
    @BeforeEach
    void haveOneCommandOnItsWay() {
        KafkaClientSupplier clients = mock();
        when(clients.getConsumer(any())).thenReturn(broker);
        consumer = new PacedClients(clients, () -> pace, new MemoryBudget(1 << 30)).getConsumer(Map.of());
        broker.assign(List.of(PARTITION));
        broker.updateBeginningOffsets(Map.of(PARTITION, 0L));
        pace.committed(Duration.ofHours(1).toNanos());
        consumer.poll(Duration.ZERO);
        broker.addRecord(new ConsumerRecord<>(PARTITION.topic(), 0, 0, new byte[1], new byte[1]));
    }

    @Test
    void aFewCommandsAreCommittedBeforeTheNextIsFetched() {
        handle(3);

        assertThat(consumer.poll(Duration.ZERO)).isEmpty();
        assertThat(isCommitAsked).isTrue();
        assertThat(consumer.poll(Duration.ZERO)).hasSize(1);
    }

    @Test
    void aCrowdOfCommandsSharesItsCommitWithTheNext() {
        handle(100);

        assertThat(consumer.poll(Duration.ZERO)).hasSize(1);
        assertThat(isCommitAsked).isFalse();
        assertThat(consumer.poll(Duration.ZERO)).isEmpty();
        assertThat(isCommitAsked).isTrue();
    }

    private void handle(int commands) {
        for (int command = 0; command < commands; command++) {
            pace.commitSoon(() -> isCommitAsked.set(true));
        }
    }
}
