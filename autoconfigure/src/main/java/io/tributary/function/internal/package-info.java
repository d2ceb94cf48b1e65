/** The function step. */
@NullMarked
package io.tributary.function.internal;

import org.jspecify.annotations.NullMarked;
