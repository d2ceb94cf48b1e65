package io.tributary.runtime.internal.records;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.internal.MemoryBudget;
import io.tributary.testing.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.StringUtils;

class SpillingStoreTests {

    @TempDir
    Path directory;

    /** Most values soon go, and one in a hundred stays, as those of a hot key do. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void itActsAsAMapAndItsFilesFollowWhatIsLeft() throws IOException {
        KeyValueStore<Bytes, byte[]> store =
                SpillingStore.supplier("held", new MemoryBudget(1 << 20)).get();
        MockProcessorContext<Void, Void> context =
                new MockProcessorContext<>(StringUtils.splitArrayElementsIntoProperties(
                        new String[] {"application.id=app", "bootstrap.servers=unused:1", "state.dir=" + directory},
                        "="));
        store.init(context.getStateStoreContext(), store);
        Map<Bytes, byte[]> model = new HashMap<>();
        Random random = new Random(1);
        for (int number = 0; number < 20_000; number++) {
            Bytes key = Bytes.wrap(Message.bytes(number % 100 == 0 ? "stays" + number : "goes" + random.nextInt(50)));
            byte[] value = new byte[random.nextInt(30_000)];
            Arrays.fill(value, (byte) number);
            store.put(key, number % 7 == 1 ? null : value);
            model.put(key, number % 7 == 1 ? null : value);
        }

        assertThat(model).allSatisfy((key, value) -> assertThat(store.get(key)).isEqualTo(value));
        assertThat(openFiles()).isBetween(1L, 2L);
        store.close();
        assertThat(openFiles()).isZero();
    }

    private long openFiles() throws IOException {
        try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
            return open.filter(link -> {
                        try {
                            return Files.readSymbolicLink(link).startsWith(directory);
                        } catch (IOException closedMeanwhile) {
                            return false;
                        }
                    })
                    .count();
        }
    }
}
