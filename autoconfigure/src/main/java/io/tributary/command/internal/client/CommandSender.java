package io.tributary.command.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tributary.command.internal.ReplyHeaders;
import io.tributary.internal.Text;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** Writes the commands for one topic in order, on a thread of its own, so that a topic without a leader holds up no other. */
final class CommandSender {
    private final ClientConfig config;
    private final Supplier<Producer<byte[], byte[]>> producer;
    private final ResponseConsumer responses;
    private final byte[] address;
    private final ExecutorService first;

    /** With mapping, a command waits here until its mapping is written, while later mappings are already on their way. */
    private final ExecutorService mapped;

    CommandSender(
            ClientConfig config,
            Supplier<Producer<byte[], byte[]>> producer,
            ResponseConsumer responses,
            String responseTopic,
            ThreadFactory threads) {
        this.config = config;
        this.producer = producer;
        this.responses = responses;
        this.address = responseTopic.getBytes(UTF_8);
        this.first = Executors.newSingleThreadExecutor(threads);
        this.mapped = Executors.newSingleThreadExecutor(threads);
    }

    /** Sends the command, if there is one, with this instance's address. */
    void submit(Call call, @Nullable ProducerRecord<byte[], byte[]> command) {
        run(first, call, () -> {
            responses.awaitReady(call);
            byte[] correlation = call.correlation().getBytes(UTF_8);
            if (config.responses().isMapping()) {
                map(call, correlation, command);
            } else {
                ReplyHeaders names = config.responses().headers();
                requireNonNull(command)
                        .headers()
                        .add(names.replyTopic(), address)
                        .add(names.correlationId(), correlation);
                write(call, command);
            }
        });
    }

    void close() {
        first.shutdownNow();
        mapped.shutdownNow();
    }

    private void map(Call call, byte[] commandId, @Nullable ProducerRecord<byte[], byte[]> command) {
        String topic = config.responses().mappingTopic();
        awaitMetadata(call, topic);
        if (call.hasEnded()) {
            return;
        }
        Future<RecordMetadata> mapping = producer.get().send(new ProducerRecord<>(topic, commandId, address));
        run(mapped, call, () -> {
            try {
                call.heldUpBy(new IllegalStateException("its mapping is not yet written to '" + topic + "'"));
                mapping.get();
                write(call, command);
            } catch (ExecutionException ex) {
                call.notSent("its mapping cannot be written to '" + topic + "': " + Text.cause(ex), ex.getCause());
            } catch (InterruptedException ex) {
                Thread.currentThread().interrupt();
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void write(Call call, @Nullable ProducerRecord<byte[], byte[]> command) {
        if (command != null) {
            awaitMetadata(call, command.topic());
        }
        if (call.handOver() && command != null) {
            producer.get().send(command, (written, failure) -> {
                if (failure instanceof RecordTooLargeException
                        || failure instanceof AuthorizationException
                        || failure instanceof InvalidRecordException
                        || failure instanceof BufferExhaustedException) {
                    call.notSent(Text.cause(failure), failure);
                } else if (failure != null) {
                    call.giveUp(Text.cause(failure), failure);
                }
            });
        }
    }

    private void awaitMetadata(Call call, String topic) {
        while (!call.hasEnded()) {
            try {
                producer.get().partitionsFor(topic);
                return;
            } catch (RetriableException ex) {
                call.heldUpBy(
                        new IllegalStateException("the topic '" + topic + "' does not exist or cannot be reached"));
            }
        }
    }

    private static void run(ExecutorService stage, Call call, Runnable work) {
        stage.execute(() -> {
            try {
                work.run();
            } catch (RuntimeException ex) {
                call.giveUp(Text.cause(ex), ex);
            }
        });
    }
}
