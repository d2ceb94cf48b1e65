/** Completes the Kafka Streams configuration with the defaults that the plan needs. */
@NullMarked
package io.tributary.plan.internal.config;

import org.jspecify.annotations.NullMarked;
