package io.tributary.streams.internal;

import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.ClusterRecords;
import io.tributary.streams.internal.deploy.NoteTopic;

/** What connects an instance to its cluster from a start until the stop, through any restarts of Streams in between. */
record Connection(Cluster cluster, ClusterRecords records, NoteTopic notes) implements AutoCloseable {

    @Override
    public void close() {
        records.close();
        cluster.close();
    }
}
