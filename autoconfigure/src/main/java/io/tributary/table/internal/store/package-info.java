/** Where the rows of one table are kept, and which record of a key stands. */
@NullMarked
package io.tributary.table.internal.store;

import org.jspecify.annotations.NullMarked;
