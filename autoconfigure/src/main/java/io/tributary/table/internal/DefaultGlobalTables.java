package io.tributary.table.internal;

import io.tributary.internal.Types;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.serde.internal.Codecs;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import java.time.Duration;
import org.springframework.core.ParameterizedTypeReference;

/** Gives the application typed views of the tables. */
public record DefaultGlobalTables(Tables tables, Codecs codecs, DslJoins joins, Duration maxOutage)
        implements GlobalTables {

    @Override
    public <K, V> GlobalTable<K, V> table(
            String topic, ParameterizedTypeReference<K> keyType, ParameterizedTypeReference<V> valueType) {
        Rows rows = tables.rows(
                new TopicUse(topic, TopicUse.Role.TABLE, "A user of GlobalTables"),
                Types.of(keyType),
                Types.of(valueType));
        return new TypedTable<>(
                rows, Types.of(keyType), codecs.tableKeys(topic, Types.of(keyType)), joins, codecs, maxOutage);
    }
}
