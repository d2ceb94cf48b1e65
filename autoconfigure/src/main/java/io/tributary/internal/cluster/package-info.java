/** Describes and creates topics, and knows which records they accept. */
@NullMarked
package io.tributary.internal.cluster;

import org.jspecify.annotations.NullMarked;
