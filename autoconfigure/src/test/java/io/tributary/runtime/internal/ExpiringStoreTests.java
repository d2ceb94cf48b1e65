package io.tributary.runtime.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.spy;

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
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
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
    @ValueSource(ints = {90_000, 100_000_000})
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
        IntStream.range(0, 700).forEach(this::storeBehindItsBack);
        ExpiringStore entries = start(new MemoryBudget(1 << 20));
        assertThat(asksTheStore(entries)).isTrue();

        sweep();
        assertThat(asksTheStore(entries)).isFalse();
        assertThat(IntStream.range(0, 700)).allMatch(id -> entries.get(key(id)) != null);
    }

    @Test
    @SuppressWarnings("unchecked")
    void aScanThatEndsEarlyHidesNoKey() {
        IntStream.range(0, 10).forEach(this::storeBehindItsBack);
        KeyValueStore<byte[], byte[]> failing = mock(KeyValueStore.class, delegatesTo(store));
        doReturn(store.range(null, key(4))).when(failing).range(null, null);
        context.addStateStore(failing);

        ExpiringStore entries = start(new MemoryBudget(1 << 20));

        assertThat(IntStream.range(0, 10)).allMatch(id -> entries.get(key(id)) != null);
    }

    @Test
    void scansAreNotTrustedUnderTheApplicationsOwnOptionsForRocksDb() {
        MockProcessorContext<Void, Void> tuned = spy(context);
        doReturn(Map.of(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, RocksDBConfigSetter.class))
                .when(tuned)
                .appConfigs();

        assertThat(asksTheStore(start(tuned, new MemoryBudget(1 << 20)))).isTrue();
    }

    @Test
    void keysThatOutgrowTheirMemoryAreLookedForUntilTheyHaveExpired() {
        MemoryBudget budget = new MemoryBudget(50_000);
        ExpiringStore entries = start(budget);
        IntStream.range(0, 20_000)
                .forEach(id -> entries.put(key(id), entries.newEntry().toBytes()));
        assertThat(asksTheStore(entries)).isTrue();

        pass(LIFE.toMillis());
        sweep();
        assertThat(asksTheStore(entries)).isFalse();
    }

    @Test
    void aClosedStoreGivesItsMemoryBack() {
        MemoryBudget budget = new MemoryBudget(40_000);
        for (int task = 0; task < 10; task++) {
            try (ExpiringStore entries = start(budget)) {
                assertThat(asksTheStore(entries)).isFalse();
            }
        }
    }

    /** Only here does anything else write to the store. */
    private boolean asksTheStore(ExpiringStore entries) {
        storeBehindItsBack(-1);
        boolean isFound = entries.get(key(-1)) != null;
        store.delete(key(-1));
        return isFound;
    }

    private void storeBehindItsBack(int id) {
        store.put(key(id), FORMAT.writer().int64(now).toBytes());
    }

    private ExpiringStore start(MemoryBudget budget) {
        return start(context, budget);
    }

    private ExpiringStore start(MockProcessorContext<Void, Void> task, MemoryBudget budget) {
        return new ExpiringStore(
                task,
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
