/** The byte formats of what Tributary stores for itself. */
@NullMarked
package io.tributary.internal.storage;

import org.jspecify.annotations.NullMarked;
