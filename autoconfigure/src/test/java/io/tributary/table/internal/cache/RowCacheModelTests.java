package io.tributary.table.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowCacheModelTests {
    @ParameterizedTest
    @ValueSource(ints = {0, 50, 100_000})
    void aHitIsAlwaysTheLatestValueOfThatVeryKey(int size) {
        Random random = new Random(size);
        RowCache cache = new CacheBudget(1 << 30).newCache(size);
        Map<Bytes, Integer> model = new HashMap<>();
        List<byte[]> keys = Stream.generate(() -> {
                    byte[] key = new byte[random.nextInt(20)];
                    random.ints(2, 0, 20)
                            .filter(at -> at < key.length)
                            .forEach(at -> key[at] = (byte) random.nextInt());
                    return key;
                })
                .limit(2_000)
                .toList();
        for (int step = 0; step < 100_000; step++) {
            byte[] key = keys.get(random.nextInt(keys.size()));
            cache.invalidate(key);
            model.remove(Bytes.wrap(key));
            if (random.nextInt(4) > 0) {
                cache.offer(key, step, 0, 1, cache.stamp());
                model.put(Bytes.wrap(key), step);
            }
            byte[] asked = keys.get(random.nextInt(keys.size()));
            assertThat(cache.get(asked))
                    .isIn(model.get(Bytes.wrap(asked)), size > keys.size() ? model.get(Bytes.wrap(asked)) : null);
        }
        assertThat(model.keySet().stream()
                        .filter(key -> cache.get(key.get()) != null)
                        .count())
                .isBetween(Math.min(size, model.size()) / 2L, (long) size);
    }

    @Test
    void aValueThatWasReadBeforeAnInvalidationIsNotKept() {
        RowCache cache = new CacheBudget(1 << 20).newCache(10);
        long stamp = cache.stamp();
        cache.invalidate(new byte[1]);
        cache.offer(new byte[1], "stale", 0, 1, stamp);

        assertThat(cache.get(new byte[1])).isNull();
    }

    @Test
    void cachesShareOneBudgetAndTheLargestGivesWay() {
        CacheBudget budget = new CacheBudget(100_000);
        List<RowCache> caches = List.of(budget.newCache(1_000_000), budget.newCache(1_000_000));
        caches.forEach(cache -> IntStream.range(0, 20_000)
                .forEach(key -> cache.offer(Message.bytes("k" + key), key, 0, 100, cache.stamp())));

        assertThat(caches).allSatisfy(cache -> assertThat(cache.heap()).isBetween(45_000L, 50_500L));
    }
}
