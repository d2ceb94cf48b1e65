/** Adds the plan's sources, processors, stores and sinks to the {@code StreamsBuilder}. */
@NullMarked
package io.tributary.topology.internal;

import org.jspecify.annotations.NullMarked;
