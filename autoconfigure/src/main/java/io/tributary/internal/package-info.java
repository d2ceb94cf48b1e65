/** What every feature needs and no user does: settings, startup errors, topic administration and byte formats. */
@NullMarked
package io.tributary.internal;

import org.jspecify.annotations.NullMarked;
