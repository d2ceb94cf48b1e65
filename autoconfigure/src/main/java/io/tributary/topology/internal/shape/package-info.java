/** What becomes of the result of a join or function: it is filtered, split, given a new key and routed. */
@NullMarked
package io.tributary.topology.internal.shape;

import org.jspecify.annotations.NullMarked;
