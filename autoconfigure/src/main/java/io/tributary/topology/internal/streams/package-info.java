/** Builds the topology, and starts, watches and stops Kafka Streams. */
@NullMarked
package io.tributary.topology.internal.streams;

import org.jspecify.annotations.NullMarked;
