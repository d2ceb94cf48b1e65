/** The headers and reasons of dead letters. */
@NullMarked
package io.tributary.deadletter;

import org.jspecify.annotations.NullMarked;
