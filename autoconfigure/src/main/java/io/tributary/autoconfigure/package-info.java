/** Spring Boot auto-configuration. These classes can be named in exclusions and orderings, and are otherwise not API. */
@NullMarked
package io.tributary.autoconfigure;

import org.jspecify.annotations.NullMarked;
