package io.tributary.operations.internal;

import io.tributary.table.internal.Tables;
import io.tributary.topology.internal.StepAssembly;
import io.tributary.topology.internal.StreamsLifecycle;
import io.tributary.topology.internal.StreamsStatus;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

/** The {@code tributary} Actuator endpoint. */
@Endpoint(id = "tributary")
public class TributaryEndpoint {

    private final StreamsStatus status;
    private final StepAssembly steps;
    private final Tables tables;
    private final StreamsLifecycle lifecycle;

    public TributaryEndpoint(StreamsStatus status, StepAssembly steps, Tables tables, StreamsLifecycle lifecycle) {
        this.status = status;
        this.steps = steps;
        this.tables = tables;
        this.lifecycle = lifecycle;
    }

    @ReadOperation
    public TopologyReport report() {
        return TopologyReport.of(status, steps.nodes(), tables.all(), lifecycle.topics());
    }

    /** The diagram alone, as {@code tributary/mermaid}. */
    @ReadOperation(produces = "text/plain;charset=UTF-8")
    public @Nullable String diagram(@Selector String format) {
        return format.equals("mermaid") ? report().diagram() : null;
    }
}
