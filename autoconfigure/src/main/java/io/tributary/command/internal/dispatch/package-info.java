/** Carries responses from the outbox to the clients' topics, outside Streams. */
@NullMarked
package io.tributary.command.internal.dispatch;

import org.jspecify.annotations.NullMarked;
