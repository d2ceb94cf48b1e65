/** Picks values out of records, by property paths or mapper beans. */
@NullMarked
package io.tributary.topology.internal.path;

import org.jspecify.annotations.NullMarked;
