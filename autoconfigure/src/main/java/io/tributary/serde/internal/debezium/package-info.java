/** Reads what Kafka Connect's {@code JsonConverter} writes. */
@NullMarked
package io.tributary.serde.internal.debezium;

import org.jspecify.annotations.NullMarked;
