/** Reads annotated beans and their settings into one checked plan, without creating any bean. */
@NullMarked
package io.tributary.plan.internal;

import org.jspecify.annotations.NullMarked;
