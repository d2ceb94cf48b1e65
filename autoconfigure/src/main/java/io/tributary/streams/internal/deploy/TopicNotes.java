package io.tributary.streams.internal.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.internal.cluster.TopicRecords;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.serde.internal.format.TopicMemory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.springframework.util.DigestUtils;

/** Keeps notes on other topics in the {@link NoteTopic}, each with the id of the topic that it is true of. */
public record TopicNotes(NoteTopic notes, TopicRecords records) implements TopicMemory.Shared {

    private static final StoredFormat FORMAT = new StoredFormat("note on a topic", 1);
    private static final String PREFIX = "topic ";

    @Override
    public void write(TopicMemory.Note note) {
        String id = String.valueOf(records.identity(note.topic()));
        long time = Math.max(
                System.currentTimeMillis(),
                stored().mapToLong(Stored::time).max().orElse(0) + 1);
        notes.write(Map.of(
                PREFIX + note.topic() + " "
                        + DigestUtils.md5DigestAsHex(note.text().getBytes(UTF_8)),
                Bytes.wrap(FORMAT.writer()
                        .text(note.topic())
                        .text(note.text())
                        .text(id)
                        .int64(time)
                        .toBytes())));
    }

    @Override
    public List<TopicMemory.Note> read() {
        return stored().filter(stored ->
                        stored.id().equals(records.identity(stored.note().topic())))
                .sorted(Comparator.comparingLong(Stored::time)
                        .thenComparing(stored -> stored.note().text()))
                .map(Stored::note)
                .toList();
    }

    @Override
    public int partitions(String topic) {
        return records.starts(topic).size();
    }

    @Override
    public List<byte[]> earliestKeys(String topic) {
        List<ConsumerRecord<byte[], byte[]>> first = new ArrayList<>();
        records.scan(topic, new HashMap<>(), record -> record.key() == null || !first.add(record));
        return first.stream()
                .sorted(Comparator.comparingLong(ConsumerRecord::timestamp))
                .map(ConsumerRecord::key)
                .toList();
    }

    private Stream<Stored> stored() {
        return notes.read().entrySet().stream()
                .filter(note -> note.getKey().startsWith(PREFIX))
                .map(note -> FORMAT.reader(note.getValue().get()))
                .map(frame ->
                        new Stored(new TopicMemory.Note(frame.text(), frame.text()), frame.text(), frame.int64()));
    }

    private record Stored(TopicMemory.Note note, String id, long time) {}
}
