/** The mechanism that all kinds of step share. Beans become {@link io.tributary.topology.internal.Step}s, then one plan, then processors. */
@NullMarked
package io.tributary.topology.internal;

import org.jspecify.annotations.NullMarked;
