/** What runs in a stream task: the one processor of all steps, and the ways in which a record can end. */
@NullMarked
package io.tributary.topology.internal.task;

import org.jspecify.annotations.NullMarked;
