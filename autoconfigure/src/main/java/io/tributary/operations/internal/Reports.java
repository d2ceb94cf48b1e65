package io.tributary.operations.internal;

import io.tributary.serde.internal.Codecs;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.streams.internal.TopologyAssembly;
import io.tributary.table.internal.Tables;
import io.tributary.topology.internal.StepWiring;
import io.tributary.view.internal.Views;

/** Makes the report of this moment. */
public record Reports(
        StreamsStatus status, StepWiring steps, Tables tables, Views views, TopologyAssembly assembly, Codecs codecs) {

    public TopologyReport now() {
        return TopologyReport.of(status, steps.nodes(), tables.all(), views, assembly.topics(), codecs);
    }
}
