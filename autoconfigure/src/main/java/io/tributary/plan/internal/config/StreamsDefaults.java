package io.tributary.plan.internal.config;

import java.util.Properties;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;

/** One pipeline's Streams configuration while it is being completed. What the user has set always stays. */
public record StreamsDefaults(Properties properties, String pipeline) {

    public @Nullable String get(String key) {
        Object value = properties.get(key);
        return value == null ? null : value.toString().strip();
    }

    /** A setting for one client, as Streams finds it: {@code global.consumer.x}, {@code consumer.x}, then {@code x}. */
    public @Nullable String get(String prefix, String key) {
        String value = get(prefix + key);
        return value != null || prefix.isEmpty() ? value : get(prefix.substring(prefix.indexOf('.') + 1), key);
    }

    public long number(String prefix, String key, long fallback) {
        String value = get(prefix, key);
        return value == null ? fallback : Long.parseLong(value);
    }

    public void suggest(String prefix, String key, Object value) {
        if (get(prefix, key) == null) {
            properties.put(prefix + key, value.toString());
        }
    }

    public boolean isExactlyOnce() {
        return StreamsConfig.EXACTLY_ONCE_V2.equals(get(StreamsConfig.PROCESSING_GUARANTEE_CONFIG));
    }

    public boolean usesStreamsProtocol() {
        return "streams".equalsIgnoreCase(get(StreamsConfig.GROUP_PROTOCOL_CONFIG));
    }
}
