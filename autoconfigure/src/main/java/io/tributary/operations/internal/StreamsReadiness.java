package io.tributary.operations.internal;

import io.tributary.streams.internal.StreamsStatus;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.AvailabilityState;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.health.application.ReadinessStateHealthIndicator;

/** Boot's readiness, and down as well while Streams cannot serve. */
public final class StreamsReadiness extends ReadinessStateHealthIndicator {

    private final StreamsStatus status;

    public StreamsReadiness(ApplicationAvailability availability, StreamsStatus status) {
        super(availability);
        this.status = status;
    }

    @Override
    protected AvailabilityState getState(ApplicationAvailability availability) {
        return status.condition().isReady() ? super.getState(availability) : ReadinessState.REFUSING_TRAFFIC;
    }
}
