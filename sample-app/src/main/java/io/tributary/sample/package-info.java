/** An order service: orders arrive as commands, are joined to customers and products, taxed, and totalled. */
@NullMarked
package io.tributary.sample;

import org.jspecify.annotations.NullMarked;
