/** How rows stay rows where a step splits or re-keys them. */
@NullMarked
package io.tributary.topology.internal.rows;

import org.jspecify.annotations.NullMarked;
