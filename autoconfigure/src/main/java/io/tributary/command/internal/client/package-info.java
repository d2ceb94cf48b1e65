/** The sending side. Nothing here may need Kafka Streams. */
@NullMarked
package io.tributary.command.internal.client;

import org.jspecify.annotations.NullMarked;
