package io.tributary.view.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.junit.jupiter.api.Test;

class DependentsTests {

    @Test
    void aScanGivesWhatWasEnteredBeforeItWhetherInMemoryOrOnDisk() {
        Path directory = Scratch.directory().resolve("index");
        Dependents index = new Dependents(directory, Map.of(), () -> 2_000);
        Random random = new Random(1);
        Map<Long, List<Bytes>> model = new HashMap<>();
        List<Runnable> checks = new ArrayList<>();
        for (int count = 0; count < 600; count++) {
            long trigger = (random.nextInt(7) - 3) * (Long.MAX_VALUE / 4);
            List<Bytes> entered = model.computeIfAbsent(trigger, unused -> new ArrayList<>());
            List<Bytes> before = List.copyOf(entered);
            Supplier<Bytes> scan = index.of(trigger);
            checks.add(() -> assertThat(
                            Stream.generate(scan).takeWhile(Objects::nonNull).sorted())
                    .isEqualTo(before.stream().sorted().toList()));
            entered.add(Bytes.wrap(Message.bytes("row " + count)));
            index.add(trigger, entered.get(before.size()));
            index.entered(1);
        }
        checks.forEach(Runnable::run);
        assertThat(directory).exists();
        index.clear();
        assertThat(directory).doesNotExist();
        assertThat(index.of(0).get()).isNull();
    }
}
