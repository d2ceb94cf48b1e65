package io.tributary.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.deadletter.DeadLetterHeaders;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.context.annotation.Profile;
import org.springframework.http.HttpStatus;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Lists the latest dead letters, straight from their topic. */
@RestController
@Profile("!client")
class DeadLetterList {

    private static final String TOPIC = "order-service.dead-letters";
    private static final int OFFSETS_PER_PARTITION = 200;

    private final ConsumerFactory<String, String> consumers;
    private final boolean showsRecords;

    DeadLetterList(ConsumerFactory<String, String> consumers, EndpointAccessResolver access) {
        this.showsRecords = access.accessFor(EndpointId.of("tributaryrecords"), Access.NONE) != Access.NONE;
        this.consumers = consumers;
    }

    @GetMapping("/dead-letters")
    List<Letter> list() {
        if (!showsRecords) {
            throw new ResponseStatusException(
                    HttpStatus.FORBIDDEN, "Records are shown only where the endpoint tributaryrecords may be read");
        }
        try (org.apache.kafka.clients.consumer.Consumer<String, String> consumer = consumers.createConsumer()) {
            consumer.assign(consumer.partitionsFor(TOPIC).stream()
                    .map(info -> new TopicPartition(TOPIC, info.partition()))
                    .toList());
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            ends.forEach((partition, end) -> consumer.seek(partition, Math.max(0, end - OFFSETS_PER_PARTITION)));
            List<Letter> letters = new ArrayList<>();
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> letters.add(Letter.of(record)));
            }
            return letters;
        }
    }

    record Letter(
            @Nullable String key,
            @Nullable String value,
            @Nullable String step,
            @Nullable String reason,
            @Nullable String message) {

        static Letter of(ConsumerRecord<String, String> record) {
            return new Letter(
                    record.key(),
                    record.value(),
                    header(record, DeadLetterHeaders.STEP),
                    header(record, DeadLetterHeaders.REASON),
                    header(record, KafkaHeaders.DLT_EXCEPTION_MESSAGE));
        }

        private static @Nullable String header(ConsumerRecord<?, ?> record, String name) {
            Header header = record.headers().lastHeader(name);
            return header == null ? null : new String(header.value(), UTF_8);
        }
    }
}
