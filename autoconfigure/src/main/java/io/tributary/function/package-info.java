/** Steps that map or filter records. */
@NullMarked
package io.tributary.function;

import org.jspecify.annotations.NullMarked;
