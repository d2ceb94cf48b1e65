package io.tributary.topology.internal.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.streams.Topology;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.util.DigestUtils;

class LocalStateTests {

    private static final Uuid ID = Uuid.fromString("AAAAAAAAAAAAAAAAAAAABw");

    @TempDir
    Path state;

    @ParameterizedTest
    @CsvSource({"false,in,true,true", "true,in,true,false", "false,other,false,true"})
    void theNotesOfVersionOneDecideWhatIsKept(boolean crashed, String source, boolean tasksKept, boolean tablesKept)
            throws IOException {
        Path tasks = Files.createDirectories(state.resolve("app/0_1"));
        Path tables = Files.createDirectories(state.resolve("app/global"));
        Files.writeString(state.resolve("app.tributary"), """
                version=1
                topology=%s
                table.customers=AAAAAAAAAAAAAAAAAAAABw
                open=%s
                """.formatted(
                        DigestUtils.md5DigestAsHex(Message.bytes("[0 reads [in]]")), crashed));

        LocalState local = new LocalState(state, "app");
        local.expectTopology(new Topology().addSource("source", source).describe());
        local.expectTable("customers", ID);
        local.markOpen(true);

        assertThat(List.of(Files.exists(tasks), Files.exists(tables))).containsExactly(tasksKept, tablesKept);
    }
}
