package io.tributary.table.internal;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Shows the tables what the global consumer has fetched, and lets them prepare it for a restore. Public because Kafka creates it by name. */
public final class TableFetchInterceptor implements ConsumerInterceptor<byte[], byte[]> {

    static final String TABLES = "tributary.tables";

    private @Nullable Tables tables;

    @Override
    public void configure(Map<String, ?> config) {
        tables = (Tables) config.get(TABLES);
    }

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
        Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> toApply = new LinkedHashMap<>();
        records.partitions().forEach(partition -> toApply.put(partition, records.records(partition)));
        records.nextOffsets().forEach((partition, next) -> {
            Table table = requireNonNull(tables).find(partition.topic());
            if (table != null) {
                List<ConsumerRecord<byte[], byte[]>> changed =
                        table.fetched(partition.partition(), records.records(partition), next.offset());
                toApply.replace(partition, changed);
            }
        });
        return new ConsumerRecords<>(toApply, records.nextOffsets());
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void close() {}
}
