/** Totals over a table that stay right as its rows change, move and go. */
@NullMarked
package io.tributary.aggregate;

import org.jspecify.annotations.NullMarked;
