/** Picks values out of records, by property paths or mapper beans. */
@NullMarked
package io.tributary.plan.internal.path;

import org.jspecify.annotations.NullMarked;
