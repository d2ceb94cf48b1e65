package io.tributary.kafka.internal;

import io.tributary.internal.Types;
import io.tributary.internal.cluster.TopicTuning;
import java.lang.reflect.Method;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.jspecify.annotations.Nullable;

/** Has Streams create its internal topics by way of {@link TopicTuning}. Kafka itself tunes the segments of repartition topics. */
public final class TolerantAdmins extends ForwardingClients {

    public TolerantAdmins(KafkaClientSupplier clients) {
        super(clients);
    }

    @Override
    public Admin getAdmin(Map<String, Object> config) {
        return new ForwardingHandler<Admin>(super.getAdmin(config), Admin.class) {
            @Override
            protected @Nullable Object handle(Method method, Object[] arguments) throws Throwable {
                return method.getName().equals("createTopics")
                        ? TopicTuning.create(
                                target(),
                                Types.checked(arguments[0]),
                                arguments.length > 1 ? (CreateTopicsOptions) arguments[1] : new CreateTopicsOptions())
                        : forward(method, arguments);
            }
        }.proxy();
    }
}
