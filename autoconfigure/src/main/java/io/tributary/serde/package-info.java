/** The serdes that Tributary uses for a topic. */
@NullMarked
package io.tributary.serde;

import org.jspecify.annotations.NullMarked;
