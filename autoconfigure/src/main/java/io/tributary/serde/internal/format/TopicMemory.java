package io.tributary.serde.internal.format;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What has been seen in a topic, and must be known to every instance for as long as that very topic exists. */
public final class TopicMemory {

    private static final Logger log = LoggerFactory.getLogger(TopicMemory.class);
    private static final String WRONG = "wrong ";

    private final Set<Note> unsent = new LinkedHashSet<>();
    private volatile List<Note> notes = List.of();
    private volatile @Nullable Shared shared;
    private volatile boolean isNeeded;

    /** Without this, as in a test with no broker, notes last as long as the instance. */
    public void shareThrough(@Nullable Shared through) {
        shared = through;
    }

    /** Says that some topic can have notes. */
    public void expectNotes() {
        isNeeded = true;
    }

    /** Adds a note unless the topic has it. */
    public synchronized void add(String topic, String text) {
        Note note = new Note(topic, text);
        refresh();
        if (!notes.contains(note)) {
            unsent.add(note);
            notes = Stream.concat(notes.stream(), Stream.of(note)).toList();
            refresh();
        }
    }

    /** The oldest first. */
    public List<String> of(String topic) {
        return notes.stream()
                .filter(one -> one.topic().equals(topic))
                .map(Note::text)
                .toList();
    }

    /** Says why what has been made of the topic no longer matches its database. */
    public void markWrong(String topic, String reason) {
        if (!notes.contains(new Note(topic, WRONG + reason))) {
            log.error("The topic '{}' is wrong until it is captured anew, as {}.", topic, reason);
            add(topic, WRONG + reason);
        }
    }

    /** The first reason for each topic. It does not wait. */
    public Map<String, String> wrong() {
        return notes.stream()
                .filter(note -> note.text().startsWith(WRONG))
                .collect(Collectors.toMap(
                        Note::topic,
                        note -> note.text().substring(WRONG.length()),
                        (first, later) -> first,
                        TreeMap::new));
    }

    /** The first key of each partition, the earliest first. They tell what was read before there were notes. */
    public List<byte[]> earliestKeys(String topic) {
        Shared through = shared;
        return through == null ? List.of() : through.earliestKeys(topic);
    }

    public int partitions(String topic) {
        Shared through = shared;
        return through == null ? 1 : through.partitions(topic);
    }

    /** Learns what other instances have noted. What cannot be sent now is sent the next time. */
    public synchronized void refresh() {
        Shared through = shared;
        if (through != null && isNeeded) {
            try {
                unsent.forEach(through::write);
                unsent.clear();
                notes = through.read();
            } catch (KafkaException ex) {
                log.debug("The notes on topics could not be exchanged", ex);
            }
        }
    }

    /** One thing about one topic. */
    public record Note(String topic, String text) {}

    /** Where the instances of an application keep their notes. */
    public interface Shared {
        void write(Note note);

        /** The oldest first, and none on a topic that has since been deleted. */
        List<Note> read();

        List<byte[]> earliestKeys(String topic);

        int partitions(String topic);
    }
}
