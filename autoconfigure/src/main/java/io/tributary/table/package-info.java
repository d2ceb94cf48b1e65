/** Global tables, for lookups and for joins in hand-written DSL. */
@NullMarked
package io.tributary.table;

import org.jspecify.annotations.NullMarked;
