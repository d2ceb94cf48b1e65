package io.tributary.command;

import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.springframework.util.Assert;

/** Plug-ins for producers that break only the one that sends responses. */
final class BrokenSenders {

    private BrokenSenders() {}

    public static final class NeverStarting implements ProducerInterceptor<byte[], byte[]> {
        @Override
        public void configure(Map<String, ?> config) {
            Assert.state(!config.get("client.id").toString().contains("-dispatcher-"), "broken on purpose");
        }

        @Override
        public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
            return record;
        }

        @Override
        public void close() {}
    }

    public static final class FailingOnce implements org.apache.kafka.clients.producer.Partitioner {
        static final AtomicBoolean STRUCK = new AtomicBoolean();

        @Override
        public int partition(
                String topic,
                Object key,
                byte[] keyBytes,
                Object value,
                byte[] valueBytes,
                org.apache.kafka.common.Cluster cluster) {
            Assert.state(!topic.startsWith("tributary.responses.") || STRUCK.getAndSet(true), "broken on purpose");
            return 0;
        }

        @Override
        public void configure(Map<String, ?> config) {}

        @Override
        public void close() {}
    }
}
