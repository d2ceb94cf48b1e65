/** Notes which lookups a step has made, and tells it when their answers may have changed. */
@NullMarked
package io.tributary.table.internal.follow;

import org.jspecify.annotations.NullMarked;
