package io.tributary.aggregate.internal;

import io.tributary.aggregate.TableAggregator;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.Types;
import io.tributary.internal.cluster.TopicLimit;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.Codec;
import java.util.List;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.jspecify.annotations.Nullable;

/** Finds the group of a row or an event, in one task. */
record Grouping(StepTask task, KeyValueMapper<Object, Object, Object> mapper, Codec keys, List<LoggedStore> stores) {

    /** The group's bytes, or null if it has none. Whatever can be wrong with the row itself fails here. */
    byte @Nullable [] of(StepRecord record, Object row) {
        Object key = task.codecs()
                .keyForMapper(record.withKey(task.codecs().decodeKey(record), record.keyBytes(), record.headers()));
        Object group = RecordFailure.guard(DeadLetterReason.STEP_FAILED, () -> checked(mapper.apply(key, row), row));
        return RecordFailure.guard(DeadLetterReason.UNWRITABLE_OUTPUT, () -> fitting(keys.encode(group)));
    }

    /** The headers that a total takes from its cause. */
    static Headers inherited(StepRecord cause) {
        Headers headers = HeaderSets.copyOf(cause.headers());
        HeaderSets.removeValueType(headers);
        return headers.remove(HeaderSets.KEY_TYPE);
    }

    private @Nullable Object checked(@Nullable Object group, Object row) {
        if (group != null) {
            Types.<TableAggregator<Object, Object, Object>>checked(task.bean()).check(row);
        }
        return group;
    }

    private byte @Nullable [] fitting(byte @Nullable [] group) {
        for (LoggedStore store : stores) {
            TopicLimit.ofSize(store.limit().maxBytes() / 2).check(store.changelog(), group, null, HeaderSets.empty());
        }
        return group;
    }
}
