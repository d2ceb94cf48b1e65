package io.tributary.internal.settings;

import static java.util.Objects.requireNonNullElse;

import io.tributary.internal.Text;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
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
 * @param format How keys and values are written: json or debezium. By default it follows from their types.
 * @param kind Whether records are rows, which replace the one before with their key, or events.
 * @param epochUnit Unit of numbers that are read as times.
 * @param strict Whether to refuse an object that has unknown fields, or lacks one that its type needs.
 * @param partitions Number of partitions if Tributary creates the topic; by default the broker's.
 * @param table Settings for the topic as a table.
 */
public record TopicSettings(
        @Nullable String keySerde,
        @Nullable String valueSerde,
        @Nullable String responseSerde,
        @Nullable String format,
        @Nullable Kind kind,
        @Nullable EpochUnit epochUnit,
        @DefaultValue("false") boolean strict,
        @Nullable Integer partitions,
        @DefaultValue Table table) {

    public TopicSettings {
        keySerde = Text.orNull(keySerde);
        valueSerde = Text.orNull(valueSerde);
        responseSerde = Text.orNull(responseSerde);
        format = Text.orNull(format == null ? null : format.toLowerCase(Locale.ROOT));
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

    /** The unit of a number that counts from 1970. */
    public enum EpochUnit {
        SECONDS(9),
        MILLIS(6),
        MICROS(3),
        NANOS(0);

        private final int digits;

        EpochUnit(int digits) {
            this.digits = digits;
        }

        /** Throws an {@link ArithmeticException} for a number that is too large, or finer than a nanosecond. */
        public Duration times(BigDecimal count) {
            BigDecimal seconds = count.scaleByPowerOfTen(digits - 9).stripTrailingZeros();
            if (seconds.scale() > 9 || seconds.precision() - seconds.scale() > 18) {
                throw new ArithmeticException("Not a number of nanoseconds");
            }
            return Duration.ofSeconds(
                    seconds.longValue(),
                    seconds.remainder(BigDecimal.ONE).movePointRight(9).longValue());
        }
    }

    /** What a record means. */
    public enum Kind {
        /** It replaces the one before with its key, and a null value deletes that. */
        ROWS,
        /** It is a fact of its own. */
        EVENTS
    }

    /** Where a table's rows are stored. */
    public enum Store {
        ROCKSDB,
        MEMORY
    }
}
