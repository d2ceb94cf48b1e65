package io.tributary.command.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.ResponseStats;
import io.tributary.command.internal.server.Outbox;
import io.tributary.command.internal.server.OutboxSlots;
import io.tributary.command.internal.server.Responding;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.internal.lifecycle.ShutdownBudget;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.streams.internal.StartContext;
import io.tributary.streams.internal.StreamsFeature;
import io.tributary.streams.internal.StreamsStatus;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/** Delivers responses from before Streams starts until after it has stopped, in an application that has an outbox. */
public final class Dispatcher implements StreamsFeature {

    private static final Logger log = LoggerFactory.getLogger(Dispatcher.class);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);
    private static final Duration DRAIN = Duration.ofSeconds(5);

    private final List<String> sources;
    private final OutboxSlots slots;
    private final ResponseProperties properties;
    private final ResponseStats stats;
    private final ConfiguredStreams streams;
    private final StreamsStatus status;
    private final ShutdownBudget budget;
    private @Nullable CompletableFuture<Deadline> stop;
    private @Nullable Future<?> running;

    public Dispatcher(
            List<String> sources,
            Responding responding,
            ConfiguredStreams streams,
            StreamsStatus status,
            ShutdownBudget budget) {
        this.sources = sources;
        this.slots = responding.slots();
        this.properties = responding.properties();
        this.stats = responding.stats();
        this.streams = streams;
        this.status = status;
        this.budget = budget;
    }

    @Override
    public List<TopicUse> topics() {
        return !sources.isEmpty()
                ? List.of(new TopicUse(outbox(), TopicUse.Role.OUTBOX, "The response dispatcher", sources, Map.of()))
                : List.of();
    }

    @Override
    public void beforeStart(StartContext start) {
        if (!sources.isEmpty()) {
            slots.learn(sources.stream()
                    .collect(Collectors.toMap(
                            source -> source,
                            source -> start.topic(source).partitions().size())));
            if (start.topic(outbox()).partitions().size() < slots.count()) {
                grow(start.cluster());
            }
            CompletableFuture<Deadline> signal = new CompletableFuture<>();
            stop = signal;
            SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor("tributary-dispatcher-");
            executor.setDaemon(true);
            running = executor.submit(() -> run(start.cluster(), signal));
        }
    }

    @Override
    public void afterStop() {

        if (running != null) {
            requireNonNull(stop).complete(budget.atMost(DRAIN));
            budget.atMost(DRAIN.plus(OutboxConsumer.CLOSE.multipliedBy(2))).await(running);
            running = null;
        }
    }

    private void grow(Cluster cluster) {
        try {
            cluster.grow(outbox(), slots.count());
        } catch (KafkaException ex) {
            log.warn(
                    "Tasks share partitions of '{}', so one slow command can delay the responses of others. Raise its partitions to {}; this application cannot: {}",
                    outbox(),
                    slots.count(),
                    Text.cause(ex));
        }
    }

    private void run(Cluster cluster, CompletableFuture<Deadline> signal) {
        while (!signal.isDone()) {
            try (OutboxConsumer consumer = new OutboxConsumer(
                    outbox(),
                    consumerConfig(),
                    new ResponseProducer(
                            new KafkaProducer<>(producerConfig(), new ByteArraySerializer(), new ByteArraySerializer()),
                            cluster.admin(),
                            properties),
                    properties,
                    stats)) {
                while (!signal.isDone()) {
                    consumer.step();
                }
                consumer.drain(signal.join(), cluster);
            } catch (RuntimeException ex) {
                log.error(
                        "The response dispatcher failed. Responses stay in '{}' until it has started again.",
                        outbox(),
                        ex);
                status.impairedFor(RETRY_PAUSE.multipliedBy(3));
                Deadline.after(RETRY_PAUSE).await(signal);
            }
        }
    }

    private String outbox() {
        return Outbox.OUTPUT.topic(streams.applicationId());
    }

    private Map<String, Object> consumerConfig() {
        Map<String, Object> config = streams.plainConsumerConfig(clientId());
        config.put(ConsumerConfig.GROUP_ID_CONFIG, streams.applicationId() + ".dispatcher");

        config.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
        // Both are short, as responses wait while a crashed member's session lasts or a rebalance goes unnoticed.
        config.putIfAbsent(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
        config.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 500);
        return config;
    }

    private Map<String, Object> producerConfig() {
        Map<String, Object> config = new HashMap<>(streams.config().getProducerConfigs(clientId()));
        config.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        config.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 0);
        config.put(ProducerConfig.LINGER_MS_CONFIG, 0);
        // One response goes at once, and many gather into a batch while the request before them is under way.
        config.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        config.put(ProducerConfig.BATCH_SIZE_CONFIG, 16_384);
        config.put(
                ProducerConfig.BUFFER_MEMORY_CONFIG,
                2 * properties.maxBuffered().toBytes() + 16_384L * properties.maxDestinations() + 1_048_576);
        config.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 5_000);
        config.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 10_000);
        // Sequence numbers would trip over a re-created topic, and delivery is at least once anyway.
        config.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false);
        // Where the broker auto-creates topics, refreshing the metadata of a deleted one brings it back.
        // So the producer must forget an idle topic soon.
        config.put(ProducerConfig.METADATA_MAX_IDLE_CONFIG, 5_000);
        config.put(ProducerConfig.METADATA_MAX_AGE_CONFIG, 5_000);
        return config;
    }

    private String clientId() {
        return streams.applicationId() + "-dispatcher-" + UUID.randomUUID();
    }
}
