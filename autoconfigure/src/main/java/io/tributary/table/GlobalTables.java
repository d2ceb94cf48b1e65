package io.tributary.table;

import org.springframework.core.ParameterizedTypeReference;

/** A bean that gives typed access to global tables. Each topic has one store, however many users it has. */
public interface GlobalTables {

    /**
     * The table of a topic. Asking while beans are being created declares it; later, only a declared one can be had.
     * One topic may be read as several value types, but has one key type.
     */
    <K, V> GlobalTable<K, V> table(
            String topic, ParameterizedTypeReference<K> keyType, ParameterizedTypeReference<V> valueType);

    /** As {@link #table(String, ParameterizedTypeReference, ParameterizedTypeReference)}. */
    default <K, V> GlobalTable<K, V> table(String topic, Class<K> keyType, Class<V> valueType) {
        return table(
                topic,
                ParameterizedTypeReference.<K>forType(keyType),
                ParameterizedTypeReference.<V>forType(valueType));
    }
}
