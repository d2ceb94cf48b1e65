/** Keeps decoded rows on the heap, within one budget for all tables. */
@NullMarked
package io.tributary.table.internal.cache;

import org.jspecify.annotations.NullMarked;
