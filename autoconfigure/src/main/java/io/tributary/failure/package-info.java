/** Telling a dependency that is down from a record that is bad. */
@NullMarked
package io.tributary.failure;

import org.jspecify.annotations.NullMarked;
