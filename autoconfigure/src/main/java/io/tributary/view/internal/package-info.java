/** Steps that keep their input rows, and run again when a row that they have looked up changes. */
@NullMarked
package io.tributary.view.internal;

import org.jspecify.annotations.NullMarked;
