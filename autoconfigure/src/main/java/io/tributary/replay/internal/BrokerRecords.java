package io.tributary.replay.internal;

import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.ClusterRecords;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.streams.internal.StartContext;
import io.tributary.streams.internal.StreamsFeature;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The records of dead letters and replays, for as long as Streams is started. */
public final class BrokerRecords extends ClusterRecords implements StreamsFeature {

    private final AtomicReference<@Nullable Cluster> cluster;

    public BrokerRecords(ConfiguredStreams streams) {
        this(streams, new AtomicReference<>());
    }

    private BrokerRecords(ConfiguredStreams streams, AtomicReference<@Nullable Cluster> cluster) {
        super(
                () -> {
                    Cluster running = cluster.get();
                    Assert.state(running != null, "Dead letters can be read only while Streams is started");
                    return running;
                },
                streams);
        this.cluster = cluster;
    }

    @Override
    public void beforeStart(StartContext start) {
        cluster.set(start.cluster());
    }

    @Override
    public void afterStop() {
        cluster.set(null);
        close();
    }

    /** Before the tables, so that letters can be read while those load. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
