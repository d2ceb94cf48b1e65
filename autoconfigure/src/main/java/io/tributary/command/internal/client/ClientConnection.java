package io.tributary.command.internal.client;

import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.lifecycle.OnDemand;
import io.tributary.internal.lifecycle.ShutdownBudget;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** A client's connections and threads, from first use until the context stops. */
final class ClientConnection {

    private static final Duration LAST_RESPONSES = Duration.ofMillis(500);
    private static final Duration CLOSE = Duration.ofSeconds(5);

    /** The response consumer and each of three repeating tasks can block one, and the fifth is for timeouts. */
    private static final int THREADS = 5;

    private final ClientConfig config;
    private final PendingCalls calls;
    private final OnDemand<Cluster> cluster;
    private final OnDemand<Producer<byte[], byte[]>> producer;
    private final ResponseTopic topic;
    private final ResponseConsumer responses;
    private final ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();

    private final Map<String, CommandSender> senders = new ConcurrentHashMap<>();

    ClientConnection(ClientConfig config, PendingCalls calls) {
        this.config = config;
        this.calls = calls;
        this.cluster = new OnDemand<>(() -> new Cluster(config.admin().get(), config.startupTimeout()));
        this.producer = new OnDemand<>(config::newProducer);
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
        return cluster.get();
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
        senders.computeIfAbsent(
                        commandTopic, unused -> new CommandSender(config, producer, responses, topic.name(), scheduler))
                .submit(call, command);
    }

    void close(ShutdownBudget budget) {
        budget.atMost(LAST_RESPONSES).await(calls.allEnded());
        calls.giveUpAll("the application is stopping");
        Future<Void> consumerEnded = responses.close();
        senders.values().forEach(CommandSender::close);
        scheduler.shutdown();
        producer.close(opened -> opened.close(Duration.ZERO));
        budget.atMost(CLOSE).await(consumerEnded);
        if (config.client().deleteOnStop()) {
            topic.delete(budget.atMost(CLOSE).remaining());
        }
        cluster.close(Cluster::close);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void repeat(Duration interval, Runnable task) {
        scheduler.scheduleWithFixedDelay(task, Instant.now().plus(interval), interval);
    }

    /** Between heartbeats, the topic is looked after only while a call waits for it. */
    private void keepAlive(boolean heartbeat) {
        if (responses.isReady() && (heartbeat || calls.inFlight() > 0)) {
            try {
                responses.verify();
                if (heartbeat) {
                    topic.heartbeat(producer.get());
                }
            } catch (KafkaException ex) {
                LoggerFactory.getLogger(ClientConnection.class).debug("Could not look after the response topic", ex);
            }
        }
    }
}
