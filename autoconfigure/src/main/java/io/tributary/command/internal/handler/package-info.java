/** The command handler step. */
@NullMarked
package io.tributary.command.internal.handler;

import org.jspecify.annotations.NullMarked;
