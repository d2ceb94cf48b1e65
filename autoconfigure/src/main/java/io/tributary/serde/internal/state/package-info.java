/** Stores values so that they come back as they were. */
@NullMarked
package io.tributary.serde.internal.state;

import org.jspecify.annotations.NullMarked;
