/** The wire format and the settings that clients and handlers share. */
@NullMarked
package io.tributary.command.internal;

import org.jspecify.annotations.NullMarked;
