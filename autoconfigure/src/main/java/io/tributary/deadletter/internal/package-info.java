/** Writes dead letters. */
@NullMarked
package io.tributary.deadletter.internal;

import org.jspecify.annotations.NullMarked;
