package io.tributary.kafka.internal;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.streams.TopologyDescription;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;

/** The layout of one Streams client's state directory. */
public record StateDirectory(Path root) {

    private static final Logger log = LoggerFactory.getLogger(StateDirectory.class);
    private static final String MOVING = "moving-";

    public Path globalStores() {
        return root.resolve("global");
    }

    /** Whether a Streams client is using it, in this process or another. */
    public boolean isLocked() throws IOException {
        Path lock = root.resolve(".lock");
        if (!Files.exists(lock)) {
            return false;
        }
        try (FileChannel channel = FileChannel.open(lock, StandardOpenOption.WRITE)) {
            return channel.tryLock() == null;
        } catch (OverlappingFileLockException heldByThisProcess) {
            return true;
        }
    }

    /** Task directories are named by number, and a changed topology can renumber them. They follow their stores. */
    public void renumber(TopologyDescription topology) throws IOException {
        Map<Path, Path> moves = new HashMap<>();
        for (Path task : children(root)) {
            String name = task.getFileName().toString();
            if (name.matches("(" + MOVING + ")?\\d+_\\d+")) {
                Set<Integer> owners = ownersOf(task, topology);
                Path target = owners.size() == 1
                        ? root.resolve(owners.iterator().next() + name.substring(name.indexOf('_')))
                        : null;
                if (target == null) {
                    discard(task);
                } else if (!target.equals(task)) {
                    moves.put(name.startsWith(MOVING) ? task : Files.move(task, root.resolve(MOVING + name)), target);
                }
            }
        }
        for (Map.Entry<Path, Path> move : moves.entrySet()) {
            if (Files.exists(move.getValue())) {
                discard(move.getKey());
            } else {
                Files.move(move.getKey(), move.getValue());
            }
        }
    }

    /** The directories of the tasks. */
    public List<Task> tasks() throws IOException {
        List<Task> tasks = new ArrayList<>();
        for (Path task : children(root)) {
            if (task.getFileName().toString().matches("\\d+_\\d+")) {
                try (Stream<Path> files = Files.walk(task)) {
                    tasks.add(new Task(
                            task,
                            storesIn(task),
                            files.filter(Files::isRegularFile)
                                    .mapToLong(file -> file.toFile().lastModified())
                                    .max()
                                    .orElse(0)));
                }
            }
        }
        return tasks;
    }

    /** Key-value stores are under "rocksdb", and others beside it. */
    private static Set<String> storesIn(Path task) throws IOException {
        return Stream.concat(children(task).stream(), children(task.resolve("rocksdb")).stream())
                .map(store -> store.getFileName().toString())
                .collect(Collectors.toSet());
    }

    /** The sub-topologies that have the directory's stores now. */
    private static Set<Integer> ownersOf(Path task, TopologyDescription topology) throws IOException {
        Set<String> stores = storesIn(task);
        return topology.subtopologies().stream()
                .filter(part -> part.nodes().stream()
                        .anyMatch(node -> node instanceof TopologyDescription.Processor processor
                                && !Collections.disjoint(processor.stores(), stores)))
                .map(TopologyDescription.Subtopology::id)
                .collect(Collectors.toSet());
    }

    private static void discard(Path task) throws IOException {
        if (!children(task).isEmpty()) {
            log.warn(
                    "Removing {}, which matches no task of this topology. Stores that are still in use come back from Kafka.",
                    task);
        }
        FileSystemUtils.deleteRecursively(task);
    }

    private static List<Path> children(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(Files::isDirectory).toList();
        }
    }

    /** One task's directory, with the time at which a file in it was last written. */
    public record Task(Path directory, Set<String> stores, long written) {}
}
