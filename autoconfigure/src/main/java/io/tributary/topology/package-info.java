/** Connects hand-written Kafka Streams DSL to the steps. */
@NullMarked
package io.tributary.topology;

import org.jspecify.annotations.NullMarked;
