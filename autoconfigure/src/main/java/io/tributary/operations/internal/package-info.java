/** Probes, meters and the endpoint. Only this package uses Actuator and Micrometer's meters. */
@NullMarked
package io.tributary.operations.internal;

import org.jspecify.annotations.NullMarked;
