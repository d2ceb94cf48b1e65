package io.tributary.replay.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.DeadLetterCause;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.ReplayOptions;
import io.tributary.deadletter.ReplayReport;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicRecords;
import io.tributary.internal.lifecycle.Deadline;
import io.tributary.topology.internal.StepWiring;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.Assert;

/** Lists, replays and discards letters on someone's behalf, and logs who that was. */
public record LetterService(
        OpenLetters letters, ReplayTopics names, StepWiring steps, TopicRecords topics, String who) {
    private static final Logger log = LoggerFactory.getLogger(LetterService.class);
    private static final String CLOSED = "someone else has closed it";
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final Duration LOOK_AGAIN = Duration.ofMillis(20);

    public LetterService onBehalfOf(String other) {
        return new LetterService(letters, names, steps, topics, other);
    }

    public List<DeadLetter> find(DeadLetterQuery query) {
        List<LetterId> ids = letters.select(query).ids();
        return ids.size() > LetterList.PAGE
                ? new LetterList(letters, ids)
                : letters.read(ids).stream().map(letters::decode).toList();
    }

    public List<DeadLetterCause> summarize(DeadLetterQuery query) {
        return letters.summarize(query);
    }

    public ReplayReport replay(DeadLetterQuery query, ReplayOptions options) {
        requireReplay();
        OpenLetters.Selection chosen = letters.select(query);
        ReplayRequests requests = new ReplayRequests(steps, names, topics);
        String request = UUID.randomUUID().toString();
        Map<String, Integer> skipped = new TreeMap<>();
        AtomicInteger replayed = new AtomicInteger();
        Runnable stopWatching =
                letters.watch(closing -> replayed.addAndGet(closing.request().equals(request) ? 1 : 0));
        try {
            chosen.pages(LetterList.PAGE).forEach(page -> {
                Map<LetterId, ProducerRecord<byte[], byte[]>> sending = new LinkedHashMap<>();
                for (ConsumerRecord<byte[], byte[]> record : letters.read(page)) {
                    LetterId id = new LetterId(record.partition(), record.offset());
                    ReplayRequests.Outcome outcome = letters.isClosed(id)
                            ? ReplayRequests.Outcome.skip(CLOSED)
                            : requests.of(
                                    letters.decode(record),
                                    Letters.originOf(record.headers()),
                                    new Closing(chosen.topicId(), id, request),
                                    options.isForced());
                    if (outcome.request() != null) {
                        sending.put(id, outcome.request());
                    } else {
                        skipped.merge(requireNonNull(outcome.skipped()), 1, Integer::sum);
                    }
                }
                int expected = replayed.get() + sending.size();
                if (options.isDryRun()) {
                    replayed.set(expected);
                } else {
                    send(sending);
                }
                if (replayed.get() < expected) {
                    skipped.merge(CLOSED, expected - replayed.get(), Integer::sum);
                }
                options.progress().accept(new ReplayReport(chosen.ids().size(), replayed.get(), Map.copyOf(skipped)));
            });
        } finally {
            stopWatching.run();
            if (!options.isDryRun()) {
                log.info(
                        "{} replayed {} of {} dead letters {}{}. Skipped: {}",
                        Text.line(who),
                        replayed,
                        chosen.ids().size(),
                        Text.line(query),
                        options.isForced() ? " by force" : "",
                        skipped);
            }
        }
        return new ReplayReport(chosen.ids().size(), replayed.get(), Map.copyOf(skipped));
    }

    public int discard(DeadLetterQuery query) {
        requireReplay();
        OpenLetters.Selection chosen = letters.select(query);
        requireNoReplayOf(chosen);
        AtomicInteger discarded = new AtomicInteger();
        try {
            chosen.pages(10_000).forEach(page -> {
                topics.write(page.stream()
                        .map(id -> new Closing(chosen.topicId(), id, "discard"))
                        .map(closing -> new ProducerRecord<>(
                                names.closings(), closing.key(), closing.write().toBytes()))
                        .toList());
                discarded.addAndGet(page.size());
            });
            awaitClosed(chosen.ids());
        } finally {
            log.info(
                    "{} discarded {} of {} dead letters {}",
                    Text.line(who),
                    discarded,
                    chosen.ids().size(),
                    Text.line(query));
        }
        return discarded.get();
    }

    private void send(Map<LetterId, ProducerRecord<byte[], byte[]>> requests) {
        topics.write(List.copyOf(requests.values()));
        awaitClosed(requests.keySet());
    }

    /** Waits for as long as letters are being closed. */
    private void awaitClosed(Collection<LetterId> ids) {
        List<LetterId> open = new ArrayList<>(ids);
        for (Deadline stalled = Deadline.after(PATIENCE); !open.isEmpty(); ) {
            letters.readClosings();
            if (open.removeIf(letters::isClosed)) {
                stalled = Deadline.after(PATIENCE);
            } else {
                LockSupport.parkNanos(LOOK_AGAIN.toNanos());
            }
            Assert.state(
                    !stalled.hasPassed(),
                    () -> open.size() + " letters have not been taken up for " + PATIENCE.toSeconds()
                            + " s. They will be once their steps take records again; asking twice does no harm");
        }
    }

    /** A request that waits for its step cannot be taken back, so its letter must not seem discarded. */
    private void requireNoReplayOf(OpenLetters.Selection chosen) {
        Set<LetterId> requested = new HashSet<>();
        names.allRequests()
                .forEach(topic -> topics.scan(topic, new HashMap<>(), request -> {
                    LetterId letter = Closing.letterIn(request.key(), chosen.topicId());
                    if (letter != null) {
                        requested.add(letter);
                    }
                    return true;
                }));
        chosen.ids().stream()
                .filter(letter -> requested.contains(letter) && !letters.isClosed(letter))
                .findFirst()
                .ifPresent(letter -> {
                    throw new IllegalStateException("Nothing was discarded: the replay of letter " + letter
                            + " has been asked for, and happens once its step takes records again");
                });
    }

    private void requireReplay() {
        Assert.state(names.isOn(), "Closing dead letters needs tributary.errors.replay=true");
    }
}
