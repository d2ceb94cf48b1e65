package io.tributary.internal.settings;

import static java.util.Objects.requireNonNullElse;

import io.tributary.internal.Text;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/**
 * The settings under {@code tributary.topics.<topic>}.
 *
 * @param keySerde Bean name or class name of the key serde.
 * @param valueSerde Bean name or class name of the value serde.
 * @param responseSerde Bean name or class name of the serde for responses to this command topic.
 * @param partitions Number of partitions if Tributary creates the topic; by default the broker's.
 * @param table Settings for the topic as a table.
 */
public record TopicSettings(
        @Nullable String keySerde,
        @Nullable String valueSerde,
        @Nullable String responseSerde,
        @Nullable Integer partitions,
        @DefaultValue Table table) {

    public TopicSettings {
        keySerde = Text.orNull(keySerde);
        valueSerde = Text.orNull(valueSerde);
        responseSerde = Text.orNull(responseSerde);
        Require.atLeast("partitions", 1, requireNonNullElse(partitions, 1));
    }

    public static TopicSettings of(Settings settings, String topic) {
        ConfigurationPropertyName exact = ConfigurationPropertyName.adapt("tributary.topics[" + topic + "]", '.');
        ConfigurationPropertyName relaxed = Settings.ofBean("topics", topic);
        boolean useRelaxed = !settings.has(exact) && settings.has(relaxed);
        return settings.bind(useRelaxed ? relaxed : exact, TopicSettings.class, Map.of());
    }

    /**
     * How a table is kept.
     *
     * @param store Where the rows are stored.
     * @param cacheSize How many rows are cached for each row type. A row counts once for every started 512 bytes.
     * @param shareRows Whether lookups share one decoded row; by default only records, strings and numbers are shared.
     */
    public record Table(
            @DefaultValue("rocksdb") Store store,
            @DefaultValue("200000") long cacheSize,
            @Nullable Boolean shareRows) {

        public Table {
            Require.atLeast("cache-size", 0, cacheSize);
        }
    }

    /** Where a table's rows are stored. */
    public enum Store {
        ROCKSDB,
        MEMORY
    }
}
