/** How many records a stream thread is given, and what it is busy with. */
@NullMarked
package io.tributary.topology.internal.pacing;

import org.jspecify.annotations.NullMarked;
