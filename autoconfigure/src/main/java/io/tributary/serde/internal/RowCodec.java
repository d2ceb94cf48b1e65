package io.tributary.serde.internal;

import io.tributary.internal.HeaderSets;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Decodes the rows of a table or an aggregate, which are stored as bytes and read later. */
public record RowCodec(Codec codec, Class<?> type) {

    /** Only an application's own deserializer can need headers, so only then are they worth storing. */
    public boolean needsHeaders() {
        return codec.origin() == Codec.Origin.APPLICATION;
    }

    /** The row, or null if the record deletes it. No bytes at all are a delete, unless the type can be empty. */
    public @Nullable Object decode(byte @Nullable [] bytes, @Nullable Headers headers) {
        try {
            return headers == null || !needsHeaders() ? codec.decode(bytes) : decodeWith(bytes, headers);
        } catch (RuntimeException ex) {
            if (bytes != null && bytes.length == 0) {
                return null;
            }
            throw ex;
        }
    }

    /** Spring Kafka's deserializers obey a type header even if it names a class that only the producer has. */
    private @Nullable Object decodeWith(byte @Nullable [] bytes, Headers headers) {
        Headers untyped = HeaderSets.copyOf(headers);
        HeaderSets.removeValueType(untyped);
        if (untyped.toArray().length < headers.toArray().length) {
            try {
                Object row = codec.decode(bytes, HeaderSets.copyOf(headers));
                if (type.isInstance(row)) {
                    return row;
                }
            } catch (RuntimeException foreignType) {
                // The declared type decides.
            }
        }
        return codec.decode(bytes, untyped);
    }
}
