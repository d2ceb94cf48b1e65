/** The aggregate step: one processor keeps the rows, and one behind a repartition topic keeps the totals. */
@NullMarked
package io.tributary.aggregate.internal;

import org.jspecify.annotations.NullMarked;
