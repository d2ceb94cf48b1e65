/** The order of starting and stopping, and the time that stopping may take. */
@NullMarked
package io.tributary.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
