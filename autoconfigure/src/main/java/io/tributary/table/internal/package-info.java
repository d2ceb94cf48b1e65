/** GlobalKTables of raw bytes, with caches of decoded rows in front of them. */
@NullMarked
package io.tributary.table.internal;

import org.jspecify.annotations.NullMarked;
