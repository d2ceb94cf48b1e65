package io.tributary.runtime.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.internal.MemoryBudget;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.testing.Message;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpiringStoreTests {
    private static final StoredFormat FORMAT = new StoredFormat("entry", 1);
    private static final Duration LIFE = Duration.ofMinutes(1);

    private final MockProcessorContext<Void, Void> context = new MockProcessorContext<>();
    private final KeyValueStore<byte[], byte[]> store = Stores.keyValueStoreBuilder(
                    Stores.inMemoryKeyValueStore("seen"), Serdes.ByteArray(), Serdes.ByteArray())
            .withLoggingDisabled()
            .build();
    private long now = 1_000_000_000;

    @BeforeEach
    void open() {
        store.init(context.getStateStoreContext(), store);
        context.addStateStore(store);
        pass(0);
    }

    /** Scans take several sweeps, with writes between them. The clock also goes back, and the smaller memory runs out. */
    @ParameterizedTest
    @ValueSource(ints = {100_000, 100_000_000})
    void whatIsStoredIsFoundThroughSweepsAndRestarts(int memory) {
        Random random = new Random(memory);
        MemoryBudget budget = new MemoryBudget(memory);
        ExpiringStore entries = start(budget);
        Map<Integer, Long> written = new HashMap<>();
        int found = 0;
        for (int turn = 0; turn < 60_000; turn++) {
            int id = random.nextInt(20_000);
            byte[] stored = store.get(key(id));
            FrameReader entry = entries.get(key(id), 0);
            assertThat(entry != null).isEqualTo(stored != null);
            if (entry != null) {
                assertThat(entry.int64()).isEqualTo(written.get(id));
                found++;
            }
            entries.put(
                    key(id),
                    turn % 9 == 0 ? null : entries.newEntry().int64(turn).toBytes());
            written.put(id, (long) turn);
            if (turn % 200 == 0) {
                pass(random.nextInt(3_000) - 1_000);
                sweep();
            }
            if (turn % 25_000 == 24_999) {
                entries.close();
                entries = start(budget);
            }
        }
        assertThat(found).isGreaterThan(10_000);
    }

    @Test
    void aNewKeyIsNotLookedForOnceTheStoreHasBeenScanned() {
        ExpiringStore entries = start(new MemoryBudget(1 << 20));
        storeBehindItsBack(1);
        assertThat(entries.get(key(1))).isNotNull();

        sweep();
        storeBehindItsBack(2);
        assertThat(entries.get(key(1))).isNotNull();
        assertThat(entries.get(key(2))).isNull();
    }

    @Test
    void keysThatOutgrowTheirMemoryAreLookedForUntilTheyHaveExpired() {
        MemoryBudget budget = new MemoryBudget(100_000);
        ExpiringStore entries = start(budget);
        sweep();
        IntStream.range(0, 20_000)
                .forEach(id -> entries.put(key(id), entries.newEntry().toBytes()));
        storeBehindItsBack(-1);
        assertThat(entries.get(key(-1))).isNotNull();

        pass(LIFE.toMillis());
        sweep();
        storeBehindItsBack(-2);
        assertThat(entries.get(key(-2))).isNull();
    }

    @Test
    void aClosedStoreGivesItsMemoryBack() {
        MemoryBudget budget = new MemoryBudget(40_000);
        for (int task = 0; task < 10; task++) {
            try (ExpiringStore entries = start(budget)) {
                sweep();
                storeBehindItsBack(task);
                assertThat(entries.get(key(task))).isNull();
            }
        }
    }

    /** Nothing does so in an application. Here it shows whether the store is asked. */
    private void storeBehindItsBack(int id) {
        store.put(key(id), FORMAT.writer().int64(now).toBytes());
    }

    private ExpiringStore start(MemoryBudget budget) {
        return new ExpiringStore(
                context,
                new ThreadState(Thread.currentThread(), new Clock() {}, () -> false, budget),
                new LoggedStore(store.name(), null, null, null),
                FORMAT,
                LIFE);
    }

    private void pass(long millis) {
        now += millis;
        context.setCurrentSystemTimeMs(now);
    }

    private void sweep() {
        List.copyOf(context.scheduledPunctuators()).stream()
                .filter(timer -> !timer.cancelled())
                .forEach(timer -> timer.getPunctuator().punctuate(now));
    }

    private static byte[] key(int id) {
        return Message.bytes("id" + id);
    }
}
