/** The machinery of the test kit. */
@NullMarked
package io.tributary.test.internal;

import org.jspecify.annotations.NullMarked;
