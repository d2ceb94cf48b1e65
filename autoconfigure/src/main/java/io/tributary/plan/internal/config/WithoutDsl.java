package io.tributary.plan.internal.config;

import java.util.Properties;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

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

    /** For a feature that, like such DSL, needs Kafka's own value of one setting. */
    public static void takeBack(StreamsDefaults defaults, String key) {
        if (StringUtils.commaDelimitedListToSet(defaults.get(SUGGESTED)).contains(key)) {
            defaults.properties().remove(key);
        }
    }

    static void suggest(StreamsDefaults defaults, String key, Object value) {
        if (defaults.get(key) == null) {
            defaults.suggest("", key, value);
            defaults.properties().merge(SUGGESTED, key, (keys, one) -> keys + "," + one);
        }
    }
}
