package io.tributary.command.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.tributary.command.internal.OutboxEntry;
import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.ResponseStats;
import io.tributary.internal.Cluster;
import io.tributary.internal.Daemons;
import io.tributary.internal.Deadline;
import io.tributary.internal.ShutdownBudget;
import io.tributary.internal.TopicUse;
import io.tributary.topology.internal.Launch;
import io.tributary.topology.internal.StreamsFeature;
import io.tributary.topology.internal.StreamsRuntime;
import io.tributary.topology.internal.StreamsStatus;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the relay from before Streams starts until after it has stopped, in an application that has an outbox. */
public final class Dispatcher implements StreamsFeature {

    private static final Logger log = LoggerFactory.getLogger(Dispatcher.class);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);
    private static final Duration DRAIN = Duration.ofSeconds(5);

    private final BooleanSupplier needed;
    private final ResponseProperties properties;
    private final ResponseStats stats;
    private final StreamsRuntime runtime;
    private final StreamsStatus status;
    private final ShutdownBudget budget;
    private @Nullable CompletableFuture<Deadline> stop;
    private @Nullable Thread thread;

    public Dispatcher(
            BooleanSupplier needed,
            ResponseProperties properties,
            ResponseStats stats,
            StreamsRuntime runtime,
            StreamsStatus status,
            ShutdownBudget budget) {
        this.needed = needed;
        this.properties = properties;
        this.stats = stats;
        this.runtime = runtime;
        this.status = status;
        this.budget = budget;
    }

    @Override
    public List<TopicUse> topics() {
        return needed.getAsBoolean()
                ? List.of(new TopicUse(outbox(), TopicUse.Role.OUTBOX, "The response dispatcher"))
                : List.of();
    }

    @Override
    public void beforeStart(Launch launch) {
        if (needed.getAsBoolean()) {
            CompletableFuture<Deadline> signal = new CompletableFuture<>();
            stop = signal;
            thread = Daemons.named("dispatcher").newThread(() -> run(launch.cluster(), signal));
            thread.start();
        }
    }

    @Override
    public void afterStop() {
        Thread running = thread;
        if (running != null) {
            requireNonNull(stop).complete(budget.atMost(DRAIN));
            budget.atMost(DRAIN.plus(Relay.CLOSE.multipliedBy(2))).await(() -> !running.isAlive());
            thread = null;
        }
    }

    private void run(Cluster cluster, CompletableFuture<Deadline> signal) {
        while (!signal.isDone()) {
            try (Relay relay = new Relay(
                    outbox(),
                    consumerConfig(),
                    new Deliveries(producerConfig(), cluster.admin(), properties),
                    properties,
                    stats)) {
                while (!signal.isDone()) {
                    relay.step();
                }
                relay.drain(signal.join(), cluster);
            } catch (RuntimeException ex) {
                log.error(
                        "The response dispatcher failed. Responses stay in '{}' until it has started again.",
                        outbox(),
                        ex);
                status.impairedFor(RETRY_PAUSE.multipliedBy(3));
                Deadline.after(RETRY_PAUSE).await(signal::isDone);
            }
        }
    }

    private String outbox() {
        return OutboxEntry.topicOf(runtime.applicationId());
    }

    /** The restore consumer's settings are the user's consumer settings with nothing of Streams' group in them. */
    private Map<String, Object> consumerConfig() {
        Map<String, Object> config = new HashMap<>(runtime.config().getRestoreConsumerConfigs(clientId()));
        config.put(ConsumerConfig.GROUP_ID_CONFIG, runtime.applicationId() + ".dispatcher");
        config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        config.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        config.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
        // Responses wait for a crashed instance's session, and for each rebalance to be noticed.
        config.putIfAbsent(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
        config.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 500);
        return config;
    }

    private Map<String, Object> producerConfig() {
        Map<String, Object> config = new HashMap<>(runtime.config().getProducerConfigs(clientId()));
        config.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        config.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 0);
        config.put(ProducerConfig.LINGER_MS_CONFIG, 0);
        config.put(ProducerConfig.BATCH_SIZE_CONFIG, 16_384);
        config.put(
                ProducerConfig.BUFFER_MEMORY_CONFIG,
                2 * properties.maxBuffered().toBytes() + 16_384L * properties.maxDestinations() + 1_048_576);
        config.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 5_000);
        config.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 10_000);
        // Sequence numbers would trip over a re-created topic, and delivery is at least once anyway.
        config.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false);
        // A producer asks after every topic that it remembers, which auto-creates a deleted one. So it must forget
        // soon.
        config.put(ProducerConfig.METADATA_MAX_IDLE_CONFIG, 5_000);
        config.put(ProducerConfig.METADATA_MAX_AGE_CONFIG, 5_000);
        return config;
    }

    private String clientId() {
        return runtime.applicationId() + "-dispatcher-" + UUID.randomUUID();
    }
}
