package io.tributary.replay.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.internal.Origin;
import io.tributary.deadletter.internal.Replay;
import io.tributary.deadletter.internal.SourceRecord;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.SagaHeaders;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicRecords;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.plan.internal.Flow;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.runtime.internal.ReplayRoutes;
import io.tributary.serde.internal.RowCodec;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.StepWiring;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Decides whether a letter can be replayed, and makes the request for it. */
public record ReplayRequests(StepWiring steps, ReplayRoutes routes, ReplayTopics names, TopicRecords topics) {

    Outcome of(DeadLetter letter, @Nullable Origin origin, Closing closing, boolean forced) {
        DeadLetter.Source from = letter.source();
        String obstacle = routes.obstacle(letter.step(), from.topic(), origin);
        if (obstacle != null) {
            return Outcome.skip(obstacle);
        }
        PlannedStep step = requireNonNull(routes.step(letter.step()));
        PlannedStep resumeAt = routes.resumeAt(step, origin);
        StepNode node = steps.nodeOf(step);
        SourceRecord source = from.isWhole() || resumeAt != null
                ? new SourceRecord(
                        from.topic(),
                        from.partition(),
                        from.offset(),
                        Math.max(0, from.timestamp()),
                        from.key(),
                        from.value(),
                        from.headers())
                : fetch(from);
        Flow flow = node.flow();
        boolean isRow = resumeAt == null
                && !step.isBehindView()
                && flow.isRows()
                && (flow.takesDeletes() || flow.eventTopics().isEmpty())
                && source != null
                && source.key() != null;
        // A step that is given the current total or row gets nothing that could be out of date.
        boolean getsCurrent =
                step.isBehindView() || (resumeAt != null && (resumeAt.step().gives() != null || resumeAt.equals(step)));
        String risk = step.step().replayRisk() == null && node.followers().keepRows() && !getsCurrent && !isRow
                ? "it could overwrite a newer version of its row"
                : step.step().replayRisk();
        if (source == null) {
            return Outcome.skip("the letter is truncated, and its topic no longer has the record");
        }
        if (risk != null && !forced) {
            return Outcome.skip(risk + ", so it must be forced");
        }
        Origin wanted = step.equals(resumeAt)
                ? new Origin(step.name(), requireNonNull(origin).input(), List.of())
                : requireNonNull(origin);
        FrameWriter request = closing.write();
        source.with(Origin.NONE, new Replay(step.name(), letter.attempts(), forced, wanted))
                .writeTo(request);
        byte[] value = (isRow ? request.int32(1) : request).toBytes();
        return value.length > BrokerRecords.MAX_BYTES - 1_024
                ? Outcome.skip("its record has over 4 MB")
                : new Outcome(
                        new ProducerRecord<>(
                                names.requestsFor(step.pipeline(), step.sourceOf(from.topic())),
                                Math.max(0, from.partition()) % names.partitionsOf(step.sourceOf(from.topic())),
                                closing.key(),
                                value),
                        null,
                        isRow ? new LaterRecords.Version(source, unseenBy(node, from.topic())) : null);
    }

    /** Tells the deletes that a step is not given, and which so cannot stand in for a record that it has missed. */
    private static Predicate<byte @Nullable []> unseenBy(StepNode node, String topic) {
        if (node.followers().takeDeletes()) {
            return value -> false;
        }
        PlannedStep first = node.planned();
        while (first.previous() != null) {
            first = first.previous();
        }
        RowCodec rows = node.codecs().rows(first.sourceOf(topic), first.valueType());
        return value -> {
            try {
                return rows.decode(value, null) == null;
            } catch (RuntimeException unreadable) {
                return false;
            }
        };
    }

    /** Whether discarding a letter can have more to do than to close it. */
    boolean hasHandlers() {
        return steps.nodes().stream().anyMatch(node -> node.planned().step().ownsSource());
    }

    /** Closes a letter, or has its handler close it and tell its sender in one transaction, if that has asked to be told. */
    ProducerRecord<byte[], byte[]> discard(DeadLetter letter, Closing closing) {
        PlannedStep step = routes.step(letter.step());
        DeadLetter.Source from = letter.source();
        boolean owesAnswer = from.headers().lastHeader(SagaHeaders.OTHERWISE) != null;
        if (owesAnswer && step == null) {
            LoggerFactory.getLogger(ReplayRequests.class)
                    .error(
                            "The letter {} is discarded, but the sender of its command is not told, as the handler '{}' is not running.",
                            letter.id(),
                            Text.line(letter.step()));
        }
        if (!owesAnswer || step == null || !step.step().ownsSource()) {
            return close(closing);
        }
        FrameWriter request = closing.write();
        new SourceRecord(
                        step.sourceTopic(),
                        from.partition(),
                        from.offset(),
                        Math.max(0, from.timestamp()),
                        from.key(),
                        from.value(),
                        HeaderSets.copyOf(from.headers()).add(SagaHeaders.DISCARDED, new byte[0]),
                        Origin.NONE,
                        new Replay(step.name(), letter.attempts(), true, Origin.NONE))
                .writeTo(request);
        return new ProducerRecord<>(
                names.requestsFor(step.pipeline(), step.sourceTopic()),
                Math.max(0, from.partition()) % names.partitionsOf(step.sourceTopic()),
                closing.key(),
                request.toBytes());
    }

    /** Closes a letter with no replay. */
    ProducerRecord<byte[], byte[]> close(Closing closing) {
        return new ProducerRecord<>(
                names.closings(), closing.key(), closing.write().toBytes());
    }

    /** The timestamp tells the record from one at the same offset of a topic that was created anew. */
    private @Nullable SourceRecord fetch(DeadLetter.Source from) {
        return topics.read(from.topic(), from.partition(), List.of(from.offset())).stream()
                .filter(record -> record.timestamp() == from.timestamp() || record.timestamp() < 0)
                .map(record -> new SourceRecord(
                        from.topic(),
                        from.partition(),
                        from.offset(),
                        from.timestamp(),
                        record.key(),
                        record.value(),
                        Letters.withoutFailure(record.headers())))
                .findFirst()
                .orElse(null);
    }

    /**
     * Either a request, or the reason that there is none.
     *
     * @param row the record, if it may be replayed only while its key has had no later one
     */
    record Outcome(
            @Nullable ProducerRecord<byte[], byte[]> request,
            @Nullable String skipped,
            LaterRecords.@Nullable Version row) {
        static Outcome skip(String reason) {
            return new Outcome(null, reason, null);
        }
    }
}
