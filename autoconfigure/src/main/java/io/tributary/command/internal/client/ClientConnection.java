package io.tributary.command.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.lifecycle.ShutdownBudget;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** A client's connections and threads, from first use until the context stops. */
final class ClientConnection {

    private static final Duration LAST_RESPONSES = Duration.ofMillis(500);
    private static final Duration CLOSE = Duration.ofSeconds(5);

    /** The response consumer and each of three repeating tasks can block one, and the fifth is for timeouts. */
    private static final int THREADS = 5;

    private final ClientConfig config;
    private final PendingCalls calls;
    private final Cluster cluster;
    private final Producer<byte[], byte[]> producer;
    private final ResponseTopic topic;
    private final ResponseConsumer responses;
    private final ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();

    /** One thread for each command topic, so that one without a leader holds up no other. */
    private final Map<String, ExecutorService> senders = new ConcurrentHashMap<>();

    ClientConnection(ClientConfig config, PendingCalls calls) {
        this.config = config;
        this.calls = calls;
        this.cluster = new Cluster(config.admin().get(), config.startupTimeout());
        try {
            this.producer = config.newProducer();
        } catch (RuntimeException ex) {
            cluster.close();
            throw ex;
        }
        ClientProperties client = config.client();
        TopicNames names = new TopicNames(config.application());
        this.topic = new ResponseTopic(client.responseTopic(), names, cluster);
        scheduler.setThreadNamePrefix("tributary-client-");
        scheduler.setDaemon(true);
        scheduler.setPoolSize(THREADS);
        scheduler.setRemoveOnCancelPolicy(true);
        scheduler.initialize();
        this.responses = new ResponseConsumer(topic, config, calls, scheduler);
        repeat(client.heartbeatInterval(), () -> keepAlive(true));
        repeat(Duration.ofSeconds(1), () -> keepAlive(false));
        if (topic.isGenerated()) {
            TopicSweeper sweeper = new TopicSweeper(
                    cluster, name -> names.isSibling(name) && !name.equals(topic.name()), client.sweepAfter());
            repeat(client.heartbeatInterval(), sweeper::sweep);
        }
    }

    Cluster cluster() {
        return cluster;
    }

    /** Sends the command, if there is one, with this instance's address. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void submit(Call call, String commandTopic, @Nullable ProducerRecord<byte[], byte[]> command) {
        Future<?> timeout = scheduler
                .getScheduledExecutor()
                .schedule(
                        () -> call.giveUp("the timeout has passed", null),
                        call.deadline().remaining().toNanos(),
                        TimeUnit.NANOSECONDS);
        call.outcome().whenComplete((reply, failure) -> timeout.cancel(false));
        senders.computeIfAbsent(commandTopic, unused -> Executors.newSingleThreadExecutor(scheduler))
                .execute(() -> {
                    try {
                        send(call, command);
                    } catch (RuntimeException ex) {
                        call.giveUp(Text.cause(ex), ex);
                    }
                });
    }

    void close(ShutdownBudget budget) {
        budget.atMost(LAST_RESPONSES).await(calls.allEnded());
        calls.giveUpAll("the application is stopping");
        Future<Void> consumerEnded = responses.close();
        senders.values().forEach(ExecutorService::shutdownNow);
        scheduler.shutdown();
        producer.close(Duration.ZERO);
        budget.atMost(CLOSE).await(consumerEnded);
        if (config.client().deleteOnStop()) {
            topic.delete(budget.atMost(CLOSE).remaining());
        }
        cluster.close();
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void repeat(Duration interval, Runnable task) {
        scheduler.scheduleWithFixedDelay(task, Instant.now().plus(interval), interval);
    }

    private void send(Call call, @Nullable ProducerRecord<byte[], byte[]> command) {
        responses.awaitReady(call);
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        byte[] correlation = call.correlation().getBytes(UTF_8);
        if (config.responses().isMapping()) {
            records.add(new ProducerRecord<>(
                    config.responses().mappingTopic(), correlation, topic.name().getBytes(UTF_8)));
        } else {
            requireNonNull(command)
                    .headers()
                    .add(KafkaHeaders.REPLY_TOPIC, topic.name().getBytes(UTF_8))
                    .add(KafkaHeaders.CORRELATION_ID, correlation);
        }
        if (command != null) {
            records.add(command);
        }
        records.forEach(record -> awaitMetadata(call, record.topic()));
        if (call.handOver()) {
            records.forEach(record -> write(call, record, record.equals(command)));
        }
    }

    private void awaitMetadata(Call call, String to) {
        while (!call.hasEnded()) {
            try {
                producer.partitionsFor(to);
                return;
            } catch (RetriableException ex) {
                call.heldUpBy(new IllegalStateException("the topic '" + to + "' does not exist or cannot be reached"));
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void write(Call call, ProducerRecord<byte[], byte[]> record, boolean isCommand) {
        producer.send(record, (written, failure) -> {
            boolean refused = failure instanceof RecordTooLargeException
                    || failure instanceof AuthorizationException
                    || failure instanceof InvalidRecordException
                    || failure instanceof BufferExhaustedException;
            if (refused && isCommand) {
                call.notSent(Text.cause(failure), failure);
            } else if (failure != null) {
                call.giveUp(Text.cause(failure), failure);
            }
        });
    }

    /** Between heartbeats, the topic is looked after only while a call waits for it. */
    private void keepAlive(boolean heartbeat) {
        if (responses.isReady() && (heartbeat || calls.inFlight() > 0)) {
            try {
                responses.verify();
                if (heartbeat) {
                    topic.heartbeat(producer);
                }
            } catch (KafkaException ex) {
                LoggerFactory.getLogger(ClientConnection.class).debug("Could not look after the response topic", ex);
            }
        }
    }
}
