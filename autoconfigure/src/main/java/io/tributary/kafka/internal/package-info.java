/** Whatever relies on how Kafka works inside, and not on its documented API. Each class has a test that a change in Kafka would fail. */
@NullMarked
package io.tributary.kafka.internal;

import org.jspecify.annotations.NullMarked;
