/** The few helpers that every package uses: startup errors, safe text, generic types, headers and counters. */
@NullMarked
package io.tributary.internal;

import org.jspecify.annotations.NullMarked;
