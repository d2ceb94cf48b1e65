/** Hooks that open and release the resources that steps use. */
@NullMarked
package io.tributary.hook;

import org.jspecify.annotations.NullMarked;
