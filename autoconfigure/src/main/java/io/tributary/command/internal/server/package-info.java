/** What command handlers and the response router share. */
@NullMarked
package io.tributary.command.internal.server;

import org.jspecify.annotations.NullMarked;
