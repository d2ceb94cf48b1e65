package io.tributary.streams.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalStateTests {

    private static final Uuid ID = Uuid.fromString("AAAAAAAAAAAAAAAAAAAABw");

    @TempDir
    Path state;

    @ParameterizedTest
    @CsvSource({"false,true", "true,false"})
    void theNotesOfVersionOneAreRead(boolean crashed, boolean globalKept) throws IOException {
        Path global = Files.createDirectories(state.resolve("app/global"));
        Files.writeString(state.resolve("app.tributary"), "version=1\ntable.customers=" + ID + "\nopen=" + crashed);

        LocalState local = new LocalState(state, "app");
        local.markOpen(true);

        assertThat(local.hasGlobalStoreOf("customers", ID)).isTrue();
        assertThat(local.hasGlobalStoreOf("customers", Uuid.randomUuid())).isFalse();
        assertThat(Files.exists(global)).isEqualTo(globalKept);
    }

    @Test
    void handWrittenStoresAreKeptAndFollowTheirTasksNewNumbers() throws IOException {
        for (String store : List.of("global/rocksdb/rates", "0_3/rocksdb/second", "1_3/first", "2_0/rocksdb/gone")) {
            Files.createDirectories(state.resolve("app/" + store));
        }
        StreamsBuilder builder = new StreamsBuilder();
        Stream.of("first", "second").forEach(name -> builder.table(name, Materialized.as(name)));

        LocalState local = new LocalState(state, "app");
        local.expectTopology(builder.build().describe());
        local.markOpen(true);

        assertThat(Stream.of("global/rocksdb/rates", "1_3/rocksdb/second", "0_3/first"))
                .allMatch(store -> Files.exists(state.resolve("app/" + store)));
        assertThat(state.resolve("app/2_0")).doesNotExist();
    }
}
