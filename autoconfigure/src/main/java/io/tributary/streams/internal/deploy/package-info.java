/** Changes from one deployed plan to the next: which may run beside each other, and what must be carried over or refused. */
@NullMarked
package io.tributary.streams.internal.deploy;

import org.jspecify.annotations.NullMarked;
