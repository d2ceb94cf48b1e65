package io.tributary.streams.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.StartupException;
import io.tributary.kafka.internal.StateDirectory;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.streams.TopologyDescription;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;

/**
 * Keeps stale state from being used. A file beside the state directory notes whether the last run ended cleanly, and task
 * directories are made to match the topology.
 */
public final class LocalState {

    private final Path directory;
    private final Path file;
    private final Properties notes = new Properties();

    LocalState(Path stateDir, String applicationId) {
        directory = stateDir.resolve(applicationId);
        file = stateDir.resolve(applicationId + ".tributary");
        io(() -> {
            if (new StateDirectory(directory).isLocked()) {
                throw inUse();
            }
            if (Files.exists(file)) {
                try (InputStream in = Files.newInputStream(file)) {
                    notes.load(in);
                }
            }
        });
        notes.setProperty("version", "1");
    }

    public Path directory() {
        return directory;
    }

    /** Whether the first release noted that its store of this table was filled from this very topic. */
    public boolean hasGlobalStoreOf(String topic, Uuid topicId) {
        return topicId.toString().equals(notes.getProperty("table." + topic));
    }

    public StartupException inUse() {
        return new StartupException(
                "Another instance is using the state directory " + directory + ".",
                "Give each instance its own spring.kafka.streams.state-dir.");
    }

    /** The first release wipes its tasks unless it finds its own topology noted, so no such note may outlive a change. */
    void expectTopology(TopologyDescription topology) {
        notes.remove("topology");
        io(() -> new StateDirectory(directory).renumber(topology));
    }

    /** Under exactly-once Kafka discards hand-written global stores after a crash too, but fails the start in which it does. */
    void markOpen(boolean exactlyOnce) {
        if ("true".equals(notes.setProperty("open", "true")) && exactlyOnce) {
            io(() -> FileSystemUtils.deleteRecursively(new StateDirectory(directory).globalStores()));
        }
        save();
    }

    /** Removes the directories of the tasks for which a reason is given. */
    void discardTasks(Function<StateDirectory.Task, Optional<String>> reason) {
        io(() -> {
            for (StateDirectory.Task task : new StateDirectory(directory).tasks()) {
                Optional<String> why = reason.apply(task);
                if (why.isPresent()) {
                    LoggerFactory.getLogger(LocalState.class)
                            .warn("Removing {}, as {}. Its stores come back from Kafka.", task.directory(), why.get());
                    FileSystemUtils.deleteRecursively(task.directory());
                }
            }
        });
    }

    /** The id of the topic that the stores here have been logged to, if that is known. */
    @Nullable
    String idOf(String changelog) {
        return notes.getProperty("changelog." + changelog);
    }

    /** When the tasks were last known to be up to date. */
    long currentAt() {
        return Long.parseLong(notes.getProperty("current", String.valueOf(Long.MAX_VALUE)));
    }

    void markCurrent(long time, Map<String, String> changelogIds) {
        notes.setProperty("current", String.valueOf(time));
        notes.stringPropertyNames().stream()
                .filter(key -> key.startsWith("changelog."))
                .forEach(notes::remove);
        changelogIds.forEach((changelog, id) -> notes.setProperty("changelog." + changelog, id));
        save();
    }

    void markClosed() {
        notes.setProperty("open", "false");
        save();
    }

    private void save() {
        io(() -> {
            Files.createDirectories(requireNonNull(file.getParent()));
            Path draft = file.resolveSibling(file.getFileName() + ".new");
            try (OutputStream out = Files.newOutputStream(draft)) {
                notes.store(out, "What the state directory beside this file was built from");
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        });
    }

    private void io(FileWork work) {
        try {
            work.run();
        } catch (IOException ex) {
            throw new StartupException(
                    "Tributary cannot use the state directory " + directory + ": " + ex,
                    "Set spring.kafka.streams.state-dir to a directory that is writable.",
                    ex);
        }
    }

    private interface FileWork {
        void run() throws IOException;
    }
}
