/** The console: one page for the person on call, and the endpoint through which it shows and changes records. */
@NullMarked
package io.tributary.operations.internal.console;

import org.jspecify.annotations.NullMarked;
