package io.tributary.operations.internal;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

/** The {@code tributary} Actuator endpoint. */
@Endpoint(id = "tributary")
public class TributaryEndpoint {

    private final Supplier<TopologyReport> reports;

    public TributaryEndpoint(Supplier<TopologyReport> reports) {
        this.reports = reports;
    }

    @ReadOperation
    public TopologyReport report() {
        return reports.get();
    }

    /** The diagram alone, as {@code tributary/mermaid}. */
    @ReadOperation(produces = "text/plain;charset=UTF-8")
    public @Nullable String diagram(@Selector String format) {
        return format.equals("mermaid") ? report().diagram() : null;
    }
}
