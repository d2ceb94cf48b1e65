/** Runs a step's logic in a stream task: it makes the calls, retries and holds records, and shares out time and memory. */
@NullMarked
package io.tributary.runtime.internal;

import org.jspecify.annotations.NullMarked;
