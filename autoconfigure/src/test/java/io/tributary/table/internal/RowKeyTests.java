package io.tributary.table.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class RowKeyTests {

    @Test
    void keysAreEqualExactlyIfTheirBytesAre() {
        List<byte[]> keys = new ArrayList<>();
        for (int length = 0; length <= 18; length++) {
            keys.add(new byte[length]);
            for (int index = 0; index < length; index++) {
                for (byte value : new byte[] {1, -1}) {
                    byte[] key = new byte[length];
                    key[index] = value;
                    keys.add(key);
                }
            }
        }

        assertThat(keys.stream().map(RowKey::new).distinct()).hasSameSizeAs(keys);
        assertThat(new TreeSet<>(keys.stream().map(RowKey::new).toList())).hasSameSizeAs(keys);
        assertThat(keys)
                .allSatisfy(key -> assertThat(new RowKey(key))
                        .isEqualTo(new RowKey(key.clone()))
                        .hasSameHashCodeAs(new RowKey(key.clone())));
    }
}
