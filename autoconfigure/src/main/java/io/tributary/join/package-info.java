/** Joins from a stream to a global table. */
@NullMarked
package io.tributary.join;

import org.jspecify.annotations.NullMarked;
