package io.tributary.plan.internal.config;

import java.util.Properties;
import java.util.stream.Stream;

/** Defaults that suit only a pipeline without hand-written DSL. That is known once the topology is built, so they can be taken back. */
public final class WithoutDsl {

    private static final String SUGGESTED = "tributary.without.dsl";

    private WithoutDsl() {}

    public static Properties takeBack(Properties properties) {
        if (properties.remove(SUGGESTED) instanceof String keys) {
            Stream.of(keys.split(",")).forEach(properties::remove);
        }
        return properties;
    }

    static void suggest(StreamsDefaults defaults, String key, Object value) {
        if (defaults.get(key) == null) {
            defaults.suggest("", key, value);
            defaults.properties().merge(SUGGESTED, key, (keys, one) -> keys + "," + one);
        }
    }
}
