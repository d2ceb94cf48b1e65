/** Reads and writes JSON as other languages really write it, and refuses what cannot be right. */
@NullMarked
package io.tributary.serde.internal.json;

import org.jspecify.annotations.NullMarked;
