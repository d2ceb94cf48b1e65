/** Holds records back in a changelogged store, in the order of each key, until a step can end them. */
@NullMarked
package io.tributary.topology.internal.holding;

import org.jspecify.annotations.NullMarked;
