/** Lists open dead letters, and replays or discards them. */
@NullMarked
package io.tributary.replay.internal;

import org.jspecify.annotations.NullMarked;
