/** The join step, and the waiting for late rows. */
@NullMarked
package io.tributary.join.internal;

import org.jspecify.annotations.NullMarked;
