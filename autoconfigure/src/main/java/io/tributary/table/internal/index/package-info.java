/** Finds rows by a field, by the longest prefix, and by a range or time. */
@NullMarked
package io.tributary.table.internal.index;

import org.jspecify.annotations.NullMarked;
