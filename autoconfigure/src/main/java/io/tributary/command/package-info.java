/** Commands: handlers inside a Streams application, and clients that need no Streams. */
@NullMarked
package io.tributary.command;

import org.jspecify.annotations.NullMarked;
