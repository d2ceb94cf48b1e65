/** Joins the mapping topic to the shared response topic, for {@code routing=mapping}. */
@NullMarked
package io.tributary.command.internal.router;

import org.jspecify.annotations.NullMarked;
