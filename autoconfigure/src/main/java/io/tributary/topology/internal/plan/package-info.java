/** Reads annotated beans and their settings into one checked plan, without creating any bean. */
@NullMarked
package io.tributary.topology.internal.plan;

import org.jspecify.annotations.NullMarked;
