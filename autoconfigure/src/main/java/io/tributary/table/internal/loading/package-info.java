/** Fills the tables from their topics, beside Streams. */
@NullMarked
package io.tributary.table.internal.loading;

import org.jspecify.annotations.NullMarked;
