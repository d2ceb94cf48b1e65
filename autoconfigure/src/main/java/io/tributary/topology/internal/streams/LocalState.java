package io.tributary.topology.internal.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tributary.internal.StartupException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.streams.TopologyDescription;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.DigestUtils;
import org.springframework.util.FileSystemUtils;

/**
 * Keeps stale state from being used. A file beside the state directory notes what the state was built from, and state that no longer
 * matches is deleted, so that it comes back from Kafka.
 */
public final class LocalState {

    private static final Logger log = LoggerFactory.getLogger(LocalState.class);
    private static final Pattern TASKS = Pattern.compile("\\d+_\\d+");
    private static final Pattern GLOBAL = Pattern.compile("global");

    private final Path directory;
    private final Path file;
    private final Properties notes = new Properties();

    LocalState(Path stateDir, String applicationId) {
        directory = stateDir.resolve(applicationId);
        file = stateDir.resolve(applicationId + ".tributary");
        io(() -> {
            rejectIfInUse();
            if (Files.exists(file)) {
                try (InputStream in = Files.newInputStream(file)) {
                    notes.load(in);
                }
            }
        });
        if (notes.setProperty("version", "1") == null) {
            wipe(GLOBAL, "nothing tells which topics they came from");
        }
    }

    /** A store that was filled from an earlier topic of the same name would be silently wrong. */
    public void expectTable(String topic, Uuid topicId) {
        Object before = notes.setProperty("table." + topic, topicId.toString());
        if (before != null && !before.equals(topicId.toString())) {
            wipe(GLOBAL, "the topic '" + topic + "' has been re-created");
        }
    }

    /** A row replaces those whose keys mean the same, so under another meaning the store could lack some. */
    public void expectTableKeys(String topic, String meaning) {
        Object before = notes.setProperty("keys." + topic, meaning);
        if (before != null && !before.equals(meaning)) {
            wipe(GLOBAL, "the keys of the topic '" + topic + "' are now read differently");
        }
    }

    /** Task directories are named by number, and a changed topology can renumber them. */
    void expectTopology(TopologyDescription topology) {
        String fingerprint = fingerprint(topology);
        if (!fingerprint.equals(notes.setProperty("topology", fingerprint))) {
            wipe(
                    TASKS,
                    "the topology has changed. Such a change needs all instances stopped before the first new one starts");
        }
    }

    /** Under exactly-once Kafka discards global stores after a crash too, but fails the start in which it does. */
    void markOpen(boolean exactlyOnce) {
        if ("true".equals(notes.setProperty("open", "true")) && exactlyOnce) {
            wipe(GLOBAL, "the last run did not end cleanly");
        }
        save();
    }

    void markClosed() {
        notes.setProperty("open", "false");
        save();
    }

    private static String fingerprint(TopologyDescription topology) {
        Set<String> parts = new TreeSet<>();
        topology.subtopologies()
                .forEach(part -> part.nodes().forEach(node -> {
                    if (node instanceof TopologyDescription.Source source) {
                        parts.add(part.id() + " reads "
                                + (source.topicSet() == null
                                        ? source.topicPattern()
                                        : new TreeSet<>(source.topicSet())));
                    } else if (node instanceof TopologyDescription.Processor processor) {
                        processor.stores().forEach(store -> parts.add(part.id() + " keeps " + store));
                    }
                }));
        return DigestUtils.md5DigestAsHex(parts.toString().getBytes(UTF_8));
    }

    private void rejectIfInUse() throws IOException {
        Path lock = directory.resolve(".lock");
        if (!Files.exists(lock)) {
            return;
        }
        boolean free;
        try (FileChannel channel = FileChannel.open(lock, StandardOpenOption.WRITE)) {
            free = channel.tryLock() != null;
        } catch (OverlappingFileLockException heldByThisProcess) {
            free = false;
        }
        if (!free) {
            throw new StartupException(
                    "Another instance is using the state directory " + directory + ".",
                    "Give each instance its own spring.kafka.streams.state-dir.");
        }
    }

    private void wipe(Pattern names, String reason) {
        io(() -> {
            if (Files.isDirectory(directory)) {
                try (DirectoryStream<Path> matches = Files.newDirectoryStream(
                        directory,
                        path -> names.matcher(path.getFileName().toString()).matches())) {
                    for (Path path : matches) {
                        log.warn("Rebuilding the stores in {} from Kafka, as {}.", path, reason);
                        FileSystemUtils.deleteRecursively(path);
                    }
                }
            }
        });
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
