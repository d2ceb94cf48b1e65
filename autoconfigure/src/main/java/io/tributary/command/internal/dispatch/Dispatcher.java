package io.tributary.command.internal.dispatch;

import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.server.Outbox;
import io.tributary.command.internal.server.OutboxSlots;
import io.tributary.command.internal.server.Responding;
import io.tributary.command.internal.server.ResponseQueue;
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
import java.util.function.Consumer;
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
    private static final Duration LOOK_AGAIN = Duration.ofMillis(20);
    private static final Duration DRAIN = Duration.ofSeconds(5);

    private final List<String> sources;
    private final Responding responding;
    private final ConfiguredStreams streams;
    private final StreamsStatus status;
    private final ShutdownBudget budget;
    private @Nullable Running running;

    public Dispatcher(
            List<String> sources,
            Responding responding,
            ConfiguredStreams streams,
            StreamsStatus status,
            ShutdownBudget budget) {
        this.sources = sources;
        this.responding = responding;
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
            OutboxSlots slots = responding.slots();
            slots.learn(sources.stream()
                    .collect(Collectors.toMap(
                            source -> source,
                            source -> start.topic(source).partitions().size())));
            if (start.topic(outbox()).partitions().size() < slots.count()) {
                grow(start.cluster());
            }

            running = startThreads(start.cluster());
        }
    }

    @Override
    public void afterStop() {
        if (running != null) {
            Deadline drained = budget.atMost(DRAIN);
            Deadline closed = budget.atMost(DRAIN.plus(OutboxConsumer.CLOSE.multipliedBy(2)));
            running.reading().stop().complete(drained);
            closed.await(running.reading().ended());
            running.sending().stop().complete(drained);
            responding.queue().wake();
            closed.await(running.sending().ended());
            responding.queue().clear();
            running = null;
        }
    }

    private void grow(Cluster cluster) {
        OutboxSlots slots = responding.slots();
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

    private Running startThreads(Cluster cluster) {
        ResponseSender sender = new ResponseSender(outbox(), responding);
        return new Running(
                keepRunning("tributary-outbox-", stop -> read(cluster, sender, stop)),
                keepRunning("tributary-dispatcher-", stop -> sender.run(newProducer(cluster), stop)));
    }

    /** While this instance cannot send, it leaves the outbox to the others. */
    private void read(Cluster cluster, ResponseSender sender, CompletableFuture<Deadline> stop) {
        ResponseQueue queue = responding.queue();
        if (!queue.isServed()) {
            Deadline.after(LOOK_AGAIN).await(stop);
            return;
        }
        try (OutboxConsumer consumer = new OutboxConsumer(outbox(), consumerConfig(), queue)) {
            while (queue.isServed() && !stop.isDone()) {
                consumer.step();
            }
            if (stop.isDone()) {
                consumer.drain(stop.join(), cluster, sender::isSettled);
            }
        }
    }

    private ResponseProducer newProducer(Cluster cluster) {
        return new ResponseProducer(
                new KafkaProducer<>(producerConfig(), new ByteArraySerializer(), new ByteArraySerializer()),
                cluster.admin(),
                responding.properties());
    }

    private Job keepRunning(String threadName, Consumer<CompletableFuture<Deadline>> work) {
        CompletableFuture<Deadline> stop = new CompletableFuture<>();
        SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor(threadName);
        executor.setDaemon(true);
        return new Job(stop, executor.submit(() -> {
            while (!stop.isDone()) {
                try {
                    work.accept(stop);
                } catch (RuntimeException | Error ex) {
                    log.error("The response dispatcher failed. Responses wait until it has started again.", ex);
                    status.impairedFor(RETRY_PAUSE.multipliedBy(3));
                    Deadline.after(RETRY_PAUSE).await(stop);
                }
            }
        }));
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
        ResponseProperties properties = responding.properties();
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

    /** @param stop is given the time by which the work must end */
    private record Job(CompletableFuture<Deadline> stop, Future<?> ended) {}

    private record Running(Job reading, Job sending) {}
}
