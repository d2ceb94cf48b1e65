package io.tributary.command.internal.dispatch;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyCollection;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.tributary.command.CommandHeaders;
import io.tributary.command.internal.OutboxEntry;
import io.tributary.command.internal.ReplyHeaders;
import io.tributary.command.internal.ResponseProperties;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.testing.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsResult;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.errors.NotLeaderOrFollowerException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.springframework.util.unit.DataSize;

/** The dispatcher's queues, with a producer whose sends end only when the test says so. */
class ResponseProducerTests {

    private final Set<String> existing = new HashSet<>(Set.of("a", "b", "c"));
    private final List<String> outcomes = new ArrayList<>();
    private final MockProducer<byte[], byte[]> kafka =
            new MockProducer<>(false, null, new ByteArraySerializer(), new ByteArraySerializer()) {
                @Override
                public List<PartitionInfo> partitionsFor(String topic) {
                    return List.of(new PartitionInfo(topic, 0, null, null, null));
                }
            };

    @Test
    void aMissingTopicHoldsUpNoOtherAndGetsItsResponsesInOrderOnceItExists() {
        ResponseProducer producer = producer(10, 100);
        offer(producer, "late:1", "a:1", "late:2", "a:2");

        assertThat(sent(producer)).containsExactly("a:1", "a:2");

        existing.add("late");
        eventually(() -> assertThat(sent(producer)).containsExactly("a:1", "a:2", "late:1", "late:2"));
        assertThat(outcomes).as("before the broker has answered").isEmpty();
    }

    @Test
    void theStuckDestinationWithTheLongestQueueMakesRoom() {
        ResponseProducer producer = producer(3, 100);
        offer(producer, "short:1", "long:1", "long:2", "a:1");
        assertThat(sent(producer)).containsExactly("a:1");
        kafka.completeNext();
        sent(producer);

        offer(producer, "a:2", "b:1");

        assertThat(outcomes).containsExactly("a:1 DELIVERED", "long:1 EVICTED", "long:2 EVICTED");
        assertThat(sent(producer)).contains("a:2", "b:1");
    }

    @Test
    void healthyResponsesAreNeverEvictedButHoldBackNewOnes() {
        ResponseProducer producer = producer(10, 2);
        offer(producer, "a:1", "b:1");

        assertThat(producer.offer(delivery("c:1", Duration.ofHours(1)))).isFalse();

        sent(producer);
        kafka.completeNext();
        sent(producer);
        offer(producer, "c:1");
        assertThat(outcomes).containsExactly("a:1 DELIVERED");
    }

    @Test
    void aResponseIsRetriedReplacedByAFailureOrGivenUpAsTheErrorDemands() {
        ResponseProducer producer = producer(10, 100);
        offer(producer, "a:1");
        sent(producer);

        kafka.errorNext(new NotLeaderOrFollowerException());
        eventually(() -> assertThat(sent(producer)).containsExactly("a:1", "a:1"));
        kafka.errorNext(new RecordTooLargeException());
        eventually(() -> assertThat(sent(producer)).containsExactly("a:1", "a:1", null));
        assertThat(HeaderSets.text(kafka.history().get(2).headers(), CommandHeaders.ERROR_CODE))
                .isEqualTo("undeliverable-response");
        assertThat(outcomes).isEmpty();

        kafka.errorNext(new TopicAuthorizationException("no"));
        sent(producer);
        assertThat(outcomes).containsExactly("a:1 UNDELIVERABLE");
    }

    @Test
    void aResponseExpiresAndFreesItsRoom() {
        ResponseProducer producer = producer(10, 1);
        assertThat(producer.offer(delivery("gone:1", Duration.ZERO))).isTrue();

        assertThat(sent(producer)).isEmpty();

        offer(producer, "a:1");
        assertThat(outcomes).containsExactly("gone:1 EXPIRED");
    }

    private ResponseProducer producer(int maxDestinations, int maxResponses) {
        Admin admin = mock();
        when(admin.describeTopics(anyCollection(), any())).thenAnswer(call -> describe(call.getArgument(0)));
        DataSize buffer = DataSize.ofBytes(
                (long) maxResponses * delivery("gone:1", Duration.ZERO).size());
        Duration hour = Duration.ofHours(1);
        return new ResponseProducer(
                kafka,
                admin,
                new ResponseProperties(
                        ResponseProperties.Routing.HEADERS,
                        List.of("*"),
                        hour,
                        maxDestinations,
                        buffer,
                        "m",
                        "s",
                        hour,
                        null,
                        new ReplyHeaders("t", "p", "c")));
    }

    private DescribeTopicsResult describe(Collection<String> topics) {
        Map<String, KafkaFuture<TopicDescription>> found = new HashMap<>();
        topics.forEach(topic ->
                found.put(topic, KafkaFuture.completedFuture(topic).thenApply(name -> {
                    if (!existing.contains(name)) {
                        throw new UnknownTopicOrPartitionException();
                    }
                    return new TopicDescription(
                            name, false, List.of(new TopicPartitionInfo(0, null, List.of(), List.of())));
                })));
        return new DescribeTopicsResult(null, found) {};
    }

    private void offer(ResponseProducer producer, String... responses) {
        assertThat(responses).allMatch(response -> producer.offer(delivery(response, Duration.ofHours(1))));
    }

    /** The text is the topic, a colon and a number. */
    private Delivery delivery(String text, Duration timeout) {
        return new Delivery(
                new OutboxEntry(text.split(":", -1)[0], -1, Message.bytes(text)),
                HeaderSets.empty(),
                Deadline.after(timeout),
                outcome -> outcomes.add(text + " " + outcome));
    }

    /** All that has been sent, after one round to describe topics and one to send to them. */
    private List<String> sent(ResponseProducer producer) {
        producer.sendReady();
        producer.sendReady();
        return kafka.history().stream()
                .map(record -> Message.text(record.value()))
                .toList();
    }
}
