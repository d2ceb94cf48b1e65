package io.tributary.replay.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.ReplayOptions;
import io.tributary.deadletter.ReplayReport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** One call to replay letters. It asks for a page of them at a time, and learns from the topic of closings what became of each. */
final class ReplayRun implements OpenLetters.Watcher {

    private static final String CLOSED = "someone else has closed it";

    private final OpenLetters letters;
    private final ReplayRequests requests;
    private final OpenLetters.Selection chosen;
    private final ReplayOptions options;
    private final String id = UUID.randomUUID().toString();
    private final Map<String, Integer> skipped = new ConcurrentSkipListMap<>();
    private final Set<LetterId> answered = ConcurrentHashMap.newKeySet();
    private final AtomicInteger replayed = new AtomicInteger();

    ReplayRun(OpenLetters letters, ReplayRequests requests, OpenLetters.Selection chosen, ReplayOptions options) {
        this.letters = letters;
        this.requests = requests;
        this.chosen = chosen;
        this.options = options;
    }

    void run() {
        Runnable stopWatching = letters.watch(this);
        try {
            chosen.pages(LetterList.PAGE).forEach(page -> {
                replay(page);
                options.progress().accept(report());
            });
        } finally {
            stopWatching.run();
        }
    }

    ReplayReport report() {
        return new ReplayReport(chosen.ids().size(), replayed.get(), Map.copyOf(skipped));
    }

    @Override
    public void answered(Closing closing, @Nullable String refusal) {
        if (closing.request().equals(id) && answered.add(closing.letter())) {
            if (refusal == null) {
                replayed.incrementAndGet();
            } else {
                skip("on the instance that reads its partition, " + refusal);
            }
        }
    }

    private void replay(List<LetterId> page) {
        Map<LetterId, ProducerRecord<byte[], byte[]>> sending = new LinkedHashMap<>();
        for (ConsumerRecord<byte[], byte[]> record : letters.read(page)) {
            LetterId letter = new LetterId(record.partition(), record.offset());
            ReplayRequests.Outcome outcome = letters.isClosed(letter)
                    ? ReplayRequests.Outcome.skip(CLOSED)
                    : requests.of(
                            letters.decode(record),
                            Letters.originOf(record.headers()),
                            new Closing(chosen.topicId(), letter, id),
                            options.isForced());
            if (outcome.request() != null) {
                sending.put(letter, outcome.request());
            } else {
                skip(requireNonNull(outcome.skipped()));
            }
        }
        if (options.isDryRun()) {
            replayed.addAndGet(sending.size());
            return;
        }
        requests.topics().write(List.copyOf(sending.values()));
        letters.await(sending.keySet(), letter -> answered.contains(letter) || letters.isClosed(letter));
        sending.keySet().stream().filter(letter -> !answered.remove(letter)).forEach(letter -> skip(CLOSED));
    }

    private void skip(String reason) {
        skipped.merge(reason, 1, Integer::sum);
    }
}
