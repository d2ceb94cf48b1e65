package io.tributary.hook;

import java.util.Map;
import java.util.Optional;
import org.apache.kafka.streams.processor.TaskId;
import org.springframework.core.ParameterizedTypeReference;

/** What a {@link ResourceHook} is told at setup. */
public interface HookContext {

    /** The bean's name. */
    String name();

    /** The Streams application id. */
    String applicationId();

    /** The stream task that owns this instance, or empty for a singleton. */
    Optional<TaskId> taskId();

    /** The keys under {@code tributary.hooks.<bean-name>.config}, nested ones joined by dots. Read-only. */
    Map<String, String> config();

    /** The same keys bound to a type, as Boot binds configuration properties. */
    default <T> T config(Class<T> type) {
        return config(ParameterizedTypeReference.<T>forType(type));
    }

    /** As {@link #config(Class)}. */
    <T> T config(ParameterizedTypeReference<T> type);
}
