/** Tracks which hooks are set up, so that each setup gets one cleanup. */
@NullMarked
package io.tributary.hook.internal;

import org.jspecify.annotations.NullMarked;
