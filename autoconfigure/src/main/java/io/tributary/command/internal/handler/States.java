package io.tributary.command.internal.handler;

import static java.util.Objects.requireNonNull;

import io.tributary.command.CommandHeaders;
import io.tributary.command.internal.Response;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.ResultWriter;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.Codec;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** The state of each key in one task, with its version. A deleted state keeps its version, so that none is used twice. */
final class States {
    private static final StoredFormat FORMAT = new StoredFormat("state of a handler", 1);

    private final Definition definition;
    private final KeyValueStore<byte[], byte[]> store;
    private final int partition;
    private final int partitions;

    States(Definition definition, StepTask task, int partitions) {
        this.definition = definition;
        this.store = definition.store().in(task.context());
        this.partition = task.context().taskId().partition();
        this.partitions = partitions;
    }

    /** The key as Tributary's clients write it, so that another spelling finds the same state. */
    byte[] identity(Object key) {
        return requireNonNull(definition.keys().encode(key));
    }

    /** Null unless the command was written to another partition than the one that has its key's state. */
    @Nullable
    Response rejectIfMisplaced(byte[] identity) {
        int expected = Utils.toPositive(Utils.murmur2(identity)) % partitions;
        return expected == partition
                ? null
                : Response.rejected(
                        "wrong-partition",
                        "The command is in partition " + partition + ", but its key belongs in " + expected + " of "
                                + partitions
                                + ". Write the key as compact JSON or plain text, and partition by its murmur2 hash, as Java does; in librdkafka that is partitioner=murmur2_random");
    }

    Stored get(byte[] identity) {
        byte[] stored = store.get(identity);
        FrameReader frame = stored == null ? null : FORMAT.reader(stored);
        return frame == null
                ? new Stored(0, null, definition.values())
                : new Stored(frame.int64(), frame.bytesOrNull(), definition.values());
    }

    /** Throws if the state cannot be stored or published, and otherwise returns what does both. */
    Runnable prepare(byte[] identity, Invocation invocation, long version, StepTask task) {
        byte[] entry = definition
                .store()
                .checked(
                        identity,
                        FORMAT.writer()
                                .int64(version)
                                .bytes(definition
                                        .values()
                                        .encode(invocation.state().orElse(null)))
                                .toBytes());

        ResultWriter topic = definition.topic();
        CheckedRecord published =
                topic == null ? null : topic.encode(withVersion(invocation.publishedState(), version));
        return () -> {
            store.put(identity, entry);
            if (published != null) {
                task.send(published);
            }
        };
    }

    private static StepRecord withVersion(StepRecord state, long version) {
        HeaderSets.set(state.headers(), CommandHeaders.VERSION, Long.toString(version));
        return state;
    }

    /** @param topic null if states are not published */
    record Definition(
            LoggedStore store,
            Codec keys,
            Codec values,
            @Nullable ResultWriter topic) {}

    record Stored(long version, byte @Nullable [] bytes, Codec codec) {
        /** A new object each time, so that what a failed attempt did to it is gone. */
        @Nullable
        Object decode() {
            return codec.decode(bytes);
        }
    }
}
