/** The record that travels along a chain, and how it is read from and written to topics and stores. */
@NullMarked
package io.tributary.runtime.internal.records;

import org.jspecify.annotations.NullMarked;
