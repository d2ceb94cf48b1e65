/** The means to stand between Streams and its Kafka clients. */
@NullMarked
package io.tributary.topology.internal.clients;

import org.jspecify.annotations.NullMarked;
