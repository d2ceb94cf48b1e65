/** Binds the {@code tributary.*} settings, and refuses unknown ones. */
@NullMarked
package io.tributary.internal.settings;

import org.jspecify.annotations.NullMarked;
