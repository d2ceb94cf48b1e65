/** A table's store of raw rows: how they are written, restored and found by the meaning of their keys. */
@NullMarked
package io.tributary.table.internal.store;

import org.jspecify.annotations.NullMarked;
