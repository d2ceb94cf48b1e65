/** Tests an application's steps, with or without a broker. */
@NullMarked
package io.tributary.test;

import org.jspecify.annotations.NullMarked;
