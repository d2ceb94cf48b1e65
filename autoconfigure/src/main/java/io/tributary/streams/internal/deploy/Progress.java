package io.tributary.streams.internal.deploy;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.utils.Bytes;

/** How far the steps that share a source in a pipeline had got, as their source and their internal topics were seen at one time. */
record Progress(Map<String, Seen> topics) {

    static final Progress NONE = new Progress(Map.of());
    private static final StoredFormat FORMAT = new StoredFormat("note of progress", 1);

    static String key(String pipeline, String source) {
        return "progress " + pipeline + " " + source;
    }

    static Progress fromBytes(byte[] bytes) {
        FrameReader frame = FORMAT.reader(bytes);
        Map<String, Seen> topics = new TreeMap<>();
        for (int count = frame.int32(); count > 0; count--) {
            String topic = frame.text();
            Seen seen = new Seen(frame.text(), frame.int64(), new TreeMap<>());
            for (int partitions = frame.int32(); partitions > 0; partitions--) {
                seen.offsets().put(frame.int32(), frame.int64());
            }
            topics.put(topic, seen);
        }
        return new Progress(topics);
    }

    Bytes toBytes() {
        FrameWriter frame = FORMAT.writer().int32(topics.size());
        topics.forEach((topic, seen) -> {
            frame.text(topic)
                    .text(seen.id())
                    .int64(seen.size())
                    .int32(seen.offsets().size());
            seen.offsets().forEach((partition, offset) -> frame.int32(partition).int64(offset));
        });
        return Bytes.wrap(frame.toBytes());
    }

    Map<Integer, Long> offsets(String topic) {
        Seen seen = topics.get(topic);
        return seen == null ? Map.of() : seen.offsets();
    }

    /** Whether the topic was seen, and has since been deleted or created anew. */
    boolean hasLost(String topic, Map<String, TopicDescription> now) {
        Seen seen = topics.get(topic);
        TopicDescription found = now.get(topic);
        return seen != null
                && (found == null || !seen.id().equals(found.topicId().toString()));
    }

    /** Whether the other has seen the same topics, and offsets in the same partitions. */
    boolean hasShapeOf(Progress other) {
        return topics.keySet().equals(other.topics.keySet())
                && topics.entrySet().stream()
                        .allMatch(one -> one.getValue().hasShapeOf(requireNonNull(other.topics.get(one.getKey()))));
    }

    /**
     * One topic.
     *
     * @param size the sum of its end offsets, taken before the offsets were
     * @param offsets those that the pipeline had committed in it
     */
    record Seen(String id, long size, Map<Integer, Long> offsets) {

        private boolean hasShapeOf(Seen other) {
            return id.equals(other.id) && offsets.keySet().equals(other.offsets.keySet());
        }
    }
}
