package io.tributary.replay.internal;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.internal.cluster.TopicRecords;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * The open letters as of given offsets, so that an instance that starts need not read the closed ones. It is written in parts to the
 * first partition of the topic of closings, and found from the end of that.
 *
 * @param lettersRead where to go on in the dead-letter topic
 * @param closingsRead where to go on in the topic of closings
 */
record LetterCheckpoint(
        Map<Integer, Long> lettersRead, Map<Integer, Long> closingsRead, Map<Integer, LetterColumns> partitions) {

    private static final int LETTERS_IN_A_PART = 5_000;
    private static final long FIRST_LOOK = 2_000;

    static LetterCheckpoint empty() {
        return new LetterCheckpoint(new HashMap<>(), new HashMap<>(), new TreeMap<>());
    }

    /** What stands in the place of the dead-letter topic's id in each part. A release that knows more reasons lists more letters. */
    static String idFor(String topicId) {
        return "open-" + DeadLetterReason.values().length + ":" + topicId;
    }

    /** The latest that has all its parts, or an empty one. */
    static LetterCheckpoint find(
            TopicRecords topics, String closings, String topicId, UnaryOperator<Letters.Cause> intern) {
        Map<Integer, Long> ends = topics.ends(closings);
        for (long look = FIRST_LOOK; look == FIRST_LOOK || look / 4 < ends.getOrDefault(0, 0L); look *= 4) {
            Map<Integer, Long> from = new HashMap<>(ends);
            from.put(0, Math.max(0, ends.getOrDefault(0, 0L) - look));
            Map<String, List<FrameReader>> begun = new HashMap<>();
            List<FrameReader> whole = new ArrayList<>();
            topics.scan(closings, from, record -> {
                FrameReader frame = Closing.reader(record.value());
                Closing part = Closing.readFrom(frame);
                if (part.topicId().equals(idFor(topicId))) {
                    List<FrameReader> parts = begun.computeIfAbsent(part.request(), unused -> new ArrayList<>());
                    parts.add(frame);
                    if (parts.size() == frame.int32()) {
                        whole.clear();
                        whole.addAll(begun.remove(part.request()));
                    }
                }
                return true;
            });
            if (!whole.isEmpty()) {
                LetterCheckpoint found = empty();
                whole.forEach(part -> found.readPart(part, intern));
                return found;
            }
        }
        return empty();
    }

    LetterColumns columns(int partition) {
        return partitions.computeIfAbsent(partition, LetterColumns::new);
    }

    void write(TopicRecords topics, String closings, String topicId) {
        List<Part> parts = new ArrayList<>(List.of(new Part(new LetterColumns(0), 0)));
        partitions
                .values()
                .forEach(
                        columns -> IntStream.iterate(0, from -> from < columns.size(), from -> from + LETTERS_IN_A_PART)
                                .forEach(from -> parts.add(new Part(columns, from))));
        String id = UUID.randomUUID().toString();
        for (int number = 0; number < parts.size(); number++) {
            Closing head = new Closing(idFor(topicId), new LetterId(0, number), id);
            FrameWriter frame = head.write().int32(parts.size());
            for (Map<Integer, Long> offsets : List.of(lettersRead, closingsRead)) {
                frame.int32(offsets.size());
                offsets.forEach((partition, offset) -> frame.int32(partition).int64(offset));
            }
            Part part = parts.get(number);
            part.columns()
                    .writeTo(
                            frame.int32(part.columns().partition),
                            part.from(),
                            Math.min(part.columns().size(), part.from() + LETTERS_IN_A_PART));
            topics.write(List.of(new ProducerRecord<>(closings, 0, head.key(), frame.toBytes())));
        }
    }

    private void readPart(FrameReader frame, UnaryOperator<Letters.Cause> intern) {
        for (Map<Integer, Long> offsets : List.of(lettersRead, closingsRead)) {
            for (int left = frame.int32(); left > 0; left--) {
                offsets.put(frame.int32(), frame.int64());
            }
        }
        columns(frame.int32()).readFrom(frame, intern);
    }

    private record Part(LetterColumns columns, int from) {}
}
