/** Builds the topology, and starts, watches and stops Kafka Streams. */
@NullMarked
package io.tributary.streams.internal;

import org.jspecify.annotations.NullMarked;
