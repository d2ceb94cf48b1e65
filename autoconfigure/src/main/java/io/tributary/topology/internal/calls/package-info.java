/** Runs a step's calls off the stream thread. */
@NullMarked
package io.tributary.topology.internal.calls;

import org.jspecify.annotations.NullMarked;
