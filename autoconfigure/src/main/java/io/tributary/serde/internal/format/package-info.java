/** What a topic format must provide, and the warnings about data that is read but looks wrong. */
@NullMarked
package io.tributary.serde.internal.format;

import org.jspecify.annotations.NullMarked;
