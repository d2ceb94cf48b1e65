package io.tributary.table.internal.loading;

import io.tributary.table.internal.Table;
import io.tributary.table.internal.store.MemoryStorage;
import io.tributary.table.internal.store.RowStore;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Fills a table from what a {@code TopologyTestDriver} is given. While the loader runs, it does nothing. */
final class TestDriverFeed<V> extends ContextualProcessor<byte[], V, Void, Void> {

    private final Table table;
    private final BooleanSupplier loaderRuns;
    private @Nullable RowStore store;

    TestDriverFeed(Table table, BooleanSupplier loaderRuns) {
        this.table = table;
        this.loaderRuns = loaderRuns;
    }

    @Override
    public void init(ProcessorContext<Void, Void> context) {
        super.init(context);
        if (!loaderRuns.getAsBoolean()) {
            store = new RowStore(new MemoryStorage(), table.reading());
            table.serve(store, number -> new MemoryStorage());
        }
    }

    @Override
    public void process(Record<byte[], V> record) {
        if (store != null) {
            table.write(
                    store,
                    0,
                    List.of(new ConsumerRecord<>(
                            table.topic(),
                            0,
                            0,
                            record.timestamp(),
                            TimestampType.CREATE_TIME,
                            -1,
                            -1,
                            record.key(),
                            (byte[]) record.value(),
                            record.headers(),
                            Optional.empty())),
                    0);
        }
    }
}
