package io.tributary.command.internal.handler;

import static java.util.Objects.requireNonNull;

import io.tributary.command.CommandHeaders;
import io.tributary.command.internal.Response;
import io.tributary.command.internal.ResponseStats;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.SparingLog;
import io.tributary.internal.Text;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.Timer;
import io.tributary.runtime.internal.records.CheckedRecord;
import io.tributary.runtime.internal.records.StepRecord;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Makes up for the responses that an earlier owner of a task had in memory. It reads the commands in doubt again for their
 * addresses, and writes the stored responses to the outbox.
 */
final class ResponseRecovery {

    private static final SparingLog log = new SparingLog(ResponseRecovery.class);
    private static final Duration LOOK_AGAIN = Duration.ofMillis(10);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);

    private final StepTask task;
    private final Commands commands;
    private final TopicPartition partition;
    private final HandledCommands handled;
    private final ResponseAddressing addressing;
    private HandledCommands.Offsets left;
    private @Nullable KafkaConsumer<byte[], byte[]> consumer;
    private @Nullable Deadline lastTry;

    private ResponseRecovery(StepTask task, Commands commands, HandledCommands handled, ResponseAddressing addressing) {
        this.task = task;
        this.commands = commands;
        this.partition =
                new TopicPartition(commands.topic(), task.context().taskId().partition());
        this.handled = handled;
        this.addressing = addressing;
        this.left = requireNonNull(handled.inDoubt());
    }

    static void startIfNeeded(
            StepTask task, Commands commands, HandledCommands handled, ResponseAddressing addressing) {
        if (handled.isRecovering()) {
            ResponseRecovery recovery = new ResponseRecovery(task, commands, handled, addressing);
            task.onClose(recovery::closeConsumer);
            task.newTimer(slice -> recovery.advance()).within(Timer.AT_ONCE);
        }
    }

    private @Nullable Duration advance() {
        if (consumer == null && !commands.readers().tryAcquire()) {
            return LOOK_AGAIN;
        }
        ConsumerRecords<byte[], byte[]> records;
        boolean isAtEnd;
        try {
            KafkaConsumer<byte[], byte[]> reader = consumer != null ? consumer : open(left.from());
            records = poll(reader);
            isAtEnd = reader.currentLag(partition).orElse(1) <= 0;
        } catch (KafkaException ex) {
            return failed(ex);
        }
        long from = left.from();
        for (ConsumerRecord<byte[], byte[]> command : records) {
            answer(command);
            from = command.offset() + 1;
        }
        if (from >= left.to() || isAtEnd) {
            return finish();
        }
        left = new HandledCommands.Offsets(from, left.to());
        return records.isEmpty() ? LOOK_AGAIN : Timer.AT_ONCE;
    }

    private ConsumerRecords<byte[], byte[]> poll(KafkaConsumer<byte[], byte[]> reader) {
        try {
            return reader.poll(Duration.ZERO);
        } catch (OffsetOutOfRangeException gone) {
            warn("may be lost", "their commands have been deleted");
            reader.seekToBeginning(List.of(partition));
            return ConsumerRecords.empty();
        }
    }

    /** A broker that is away is no failure. One that lasts must not keep the store from being swept for ever. */
    private @Nullable Duration failed(KafkaException ex) {
        closeConsumer();
        if (lastTry == null) {
            lastTry = Deadline.after(addressing.responding().properties().deliveryTimeout());
        }
        boolean isLast = lastTry.hasPassed();
        warn(isLast ? "may be lost" : "wait", "their commands cannot be read again: " + Text.cause(ex));
        return isLast ? finish() : RETRY_PAUSE;
    }

    private void warn(String fate, String reason) {
        log.warn(
                partition.topic() + fate,
                () -> "The responses that the last owner of " + partition + " had not sent " + fate + ", as " + reason);
    }

    private @Nullable Duration finish() {
        handled.endRecovery();
        closeConsumer();
        return null;
    }

    private KafkaConsumer<byte[], byte[]> open(long offset) {
        try {
            consumer = commands.newReader(partition);
        } catch (KafkaException ex) {
            commands.readers().release();
            throw ex;
        }
        consumer.assign(List.of(partition));
        consumer.seek(partition, offset);
        return consumer;
    }

    private void answer(ConsumerRecord<byte[], byte[]> command) {
        byte[] id = HeaderSets.bytes(command.headers(), CommandHeaders.COMMAND_ID);
        Response response = command.key() == null || id == null || !addressing.namesTopic(command.headers())
                ? null
                : handled.sentFromMemory(HandledCommands.identityOf(command.key(), id), command.offset());
        if (response == null) {
            return;
        }
        StepRecord record = StepRecord.of(new SourceRecord(
                command.topic(),
                command.partition(),
                command.offset(),
                command.timestamp(),
                command.key(),
                null,
                command.headers()));
        CheckedRecord addressed;
        try {
            addressed = addressing.address(record, response, task.now());
        } catch (KafkaException outboxHasShrunk) {
            addressing.count(ResponseStats.Outcome.UNDELIVERABLE);
            return;
        }
        if (addressed != null) {
            task.send(addressed);
        }
    }

    private void closeConsumer() {
        KafkaConsumer<byte[], byte[]> closing = consumer;
        if (closing != null) {
            consumer = null;
            commands.readers().release();
            closing.close(org.apache.kafka.clients.consumer.CloseOptions.timeout(Duration.ZERO));
        }
    }

    /**
     * A handler's topic, as all its tasks read it again.
     *
     * @param readers bounds the consumers, since hundreds of tasks can open at once
     */
    record Commands(String topic, ConfiguredStreams streams, Semaphore readers) {

        Commands(String topic, ConfiguredStreams streams) {
            this(topic, streams, new Semaphore(4));
        }

        /** It reads past open transactions. A command that was aborted has no stored response. */
        private KafkaConsumer<byte[], byte[]> newReader(TopicPartition partition) {
            Map<String, Object> config = streams.sourceConsumerConfig(
                    streams.groupId() + "-responses-" + partition + "-" + UUID.randomUUID());
            config.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_uncommitted");
            config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
            return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        }
    }
}
