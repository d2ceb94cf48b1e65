/** The handler step, and the join of mappings and responses. */
@NullMarked
package io.tributary.command.internal.handler;

import org.jspecify.annotations.NullMarked;
