/** Chooses serdes from types and settings. */
@NullMarked
package io.tributary.serde.internal;

import org.jspecify.annotations.NullMarked;
