package io.tributary.operations.internal;

import io.tributary.serde.internal.Codecs;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.streams.internal.TopologyAssembly;
import io.tributary.table.internal.Tables;
import io.tributary.topology.internal.StepWiring;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

/** The {@code tributary} Actuator endpoint. */
@Endpoint(id = "tributary")
public class TributaryEndpoint {

    private final StreamsStatus status;
    private final StepWiring steps;
    private final Tables tables;
    private final TopologyAssembly assembly;
    private final Codecs codecs;

    public TributaryEndpoint(
            StreamsStatus status, StepWiring steps, Tables tables, TopologyAssembly assembly, Codecs codecs) {
        this.codecs = codecs;
        this.status = status;
        this.steps = steps;
        this.tables = tables;
        this.assembly = assembly;
    }

    @ReadOperation
    public TopologyReport report() {
        return TopologyReport.of(status, steps.nodes(), tables.all(), assembly.topics(), codecs);
    }

    /** The diagram alone, as {@code tributary/mermaid}. */
    @ReadOperation(produces = "text/plain;charset=UTF-8")
    public @Nullable String diagram(@Selector String format) {
        return format.equals("mermaid") ? report().diagram() : null;
    }
}
