package io.tributary.serde.internal.format;

import org.apache.kafka.common.serialization.Serde;

/** A value of {@code tributary.topics.<topic>.format}. Each is a bean, so a new format needs no change elsewhere. */
public interface Format {

    /** The setting's value, in lower case. */
    String name();

    /** Its deserializer returns null for a record that deletes its key. */
    Serde<Object> serde(SerdeRequest request);

    default boolean isWritable() {
        return true;
    }

    /** Whether a record without a key says that its whole table was emptied. */
    default boolean isTruncate(byte[] value) {
        return false;
    }
}
