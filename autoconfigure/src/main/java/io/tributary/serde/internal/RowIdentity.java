package io.tributary.serde.internal;

import io.tributary.serde.internal.debezium.KeySchema;
import io.tributary.serde.internal.format.TopicMemory;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/**
 * Gives a captured row the key that it had under the first schema of its topic, since steps tell rows apart by their key's bytes.
 * An instance is for one thread.
 */
public final class RowIdentity {

    private static final String CHANGED =
            "the schema in its keys has changed, so that one row has two keys. Keys never do that under key.converter.schemas.enable=false";
    private static final String NOTE = "key schema ";

    private final String topic;
    private final TopicMemory memory;
    private @Nullable Spelling last;

    RowIdentity(String topic, TopicMemory memory) {
        this.topic = topic;
        this.memory = memory;
    }

    /** Throws if the row may already be kept under another key, or in another task. */
    public byte[] of(byte[] key) {
        Spelling spelling = last != null && last.found.describes(key) ? last : learn(KeySchema.of(key));
        last = spelling;
        if (spelling.first == null) {
            return key;
        }
        if (!spelling.canRespell) {
            throw new SerializationException(
                    "The topic '" + topic + "' is wrong until it is captured anew, as " + CHANGED);
        }
        return spelling.first.respell(key, spelling.found);
    }

    private Spelling learn(KeySchema found) {
        if (memory.of(topic).stream().noneMatch(note -> note.startsWith(NOTE))) {
            memory.earliestKeys(topic)
                    .forEach(key -> memory.add(topic, NOTE + KeySchema.of(key).schema()));
        }
        memory.add(topic, NOTE + found.schema());
        KeySchema first = memory.of(topic).stream()
                .filter(note -> note.startsWith(NOTE))
                .map(note -> KeySchema.named(note.substring(NOTE.length())))
                .filter(found::mayShareRowsWith)
                .findFirst()
                .orElse(found);
        if (first.schema().equals(found.schema())) {
            return new Spelling(found, null, false);
        }
        // Other bytes have gone to another partition, if there is one.
        boolean canRespell = first.hasValuesOf(found) && memory.partitions(topic) == 1;
        if (!canRespell) {
            memory.markWrong(topic, CHANGED);
        }
        return new Spelling(found, first, canRespell);
    }

    /** @param first null if that is the one found */
    private record Spelling(KeySchema found, @Nullable KeySchema first, boolean canRespell) {}
}
