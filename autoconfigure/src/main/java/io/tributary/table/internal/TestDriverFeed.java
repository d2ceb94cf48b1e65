package io.tributary.table.internal;

import io.tributary.table.internal.store.MemoryStorage;
import io.tributary.table.internal.store.RowStore;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Fills a table from what a {@code TopologyTestDriver} is given. While the loader runs, it does nothing. */
public final class TestDriverFeed {

    private final Table table;
    private final BooleanSupplier loaderRuns;
    private volatile @Nullable RowStore store;

    public TestDriverFeed(Table table, BooleanSupplier loaderRuns) {
        this.table = table;
        this.loaderRuns = loaderRuns;
    }

    /** For a table whose topic is a source too. */
    public Processor<byte[], Object, Void, Void> processor() {
        return new Processor<>() {
            @Override
            public void init(ProcessorContext<Void, Void> context) {
                open();
            }

            @Override
            public void process(Record<byte[], Object> record) {
                write(record.key(), (byte[]) record.value(), record.timestamp(), record.headers());
            }
        };
    }

    void open() {
        if (!loaderRuns.getAsBoolean()) {
            RowStore opened = new RowStore(new MemoryStorage(), table.reading());
            store = opened;
            table.open(opened);
            table.serve(opened);
        }
    }

    /** A driver has no thread for retries, so each record brings one. */
    void write(byte @Nullable [] key, byte @Nullable [] value, long timestamp, Headers headers) {
        RowStore opened = store;
        if (opened != null) {
            table.indexes().retry(opened, timestamp);
            table.write(
                    opened,
                    0,
                    List.of(new ConsumerRecord<>(
                            table.topic(),
                            0,
                            0,
                            timestamp,
                            TimestampType.CREATE_TIME,
                            -1,
                            -1,
                            key,
                            value,
                            headers,
                            Optional.empty())),
                    0,
                    timestamp);
        }
    }
}
