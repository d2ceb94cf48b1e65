package io.tributary.function.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Types;
import io.tributary.plan.internal.StepBean;
import io.tributary.runtime.internal.records.StepRecord;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** How a function bean takes many records in one call. */
enum Bulk {
    NONE,
    LIST,
    MAP;

    private static final String FORMS =
            "Declare it as a Consumer<List<V>>, a Consumer<Map<K, @Nullable V>> or a Function<List<V>, List<R>>, or remove batch.";

    /** Without {@code batch}, a list or map is one record's value. */
    static Bulk of(StepBean bean, FunctionSettings settings, Class<?> form, ResolvableType taken) {
        if (settings.batch() <= 0) {
            if (settings.linger() != null) {
                throw bean.invalid("has linger, but no batch.", "Set batch, or remove linger.");
            }
            return NONE;
        }
        if ((form != Consumer.class && form != Function.class)
                || (taken.toClass() != List.class && taken.toClass() != Map.class)) {
            throw bean.invalid("has batch, but is a " + form.getSimpleName() + " of " + taken + ".", FORMS);
        }
        return taken.toClass() == Map.class ? MAP : LIST;
    }

    /** In the order of each key's last record. Keys are told apart by their bytes, as an array equals only itself. */
    static Map<Object, @Nullable Object> latestOf(List<StepRecord> records) {
        Map<Bytes, StepRecord> byKey = new LinkedHashMap<>(2 * records.size(), 0.75f, true);
        records.forEach(record -> byKey.put(Bytes.wrap(record.keyBytes()), record));
        Map<Object, @Nullable Object> latest = new LinkedHashMap<>(2 * byKey.size());
        byKey.values().forEach(record -> latest.put(requireNonNull(record.key()), record.value()));
        return latest;
    }

    /** The type of one record's result, given what a call returns. */
    ResolvableType oneOf(StepBean bean, ResolvableType returned) {
        ResolvableType all = bean.awaited(returned);
        if (Types.isVoid(all)) {
            return all;
        }
        if (this == MAP || !List.class.isAssignableFrom(all.toClass())) {
            throw bean.invalid(
                    "has batch, but " + (this == MAP ? "takes a Map and " : "") + "returns a " + all + ".", FORMS);
        }
        ResolvableType one = Types.withoutWildcard(all.as(List.class).getGeneric(0));
        bean.rejectFuture(one, "Return one CompletableFuture of the whole list.");
        return one;
    }
}
