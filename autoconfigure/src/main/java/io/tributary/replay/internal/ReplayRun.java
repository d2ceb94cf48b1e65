package io.tributary.replay.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.ReplayOptions;
import io.tributary.deadletter.ReplayReport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    private static final String UNKNOWN = "its row has since expired or been deleted, so it must be forced";

    /** Letters of rows are gathered up to this size, so that a source is not read once for each page. */
    private static final int GATHERED_BYTES = 32 << 20;

    private static final int MOST_ROUNDS = 10;

    private final OpenLetters letters;
    private final ReplayRequests requests;
    private final OpenLetters.Selection chosen;
    private final ReplayOptions options;
    private final String id = UUID.randomUUID().toString();
    private final Map<String, Integer> skipped = new ConcurrentSkipListMap<>();
    private final Map<LetterId, Optional<String>> answers = new ConcurrentHashMap<>();
    private final AtomicInteger replayed = new AtomicInteger();
    private final Map<String, LaterRecords> sources = new HashMap<>();
    private final List<Request> gathered = new ArrayList<>();
    private long gatheredBytes;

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
                letters.read(page).forEach(this::gather);
                if (sources.isEmpty() || gatheredBytes > GATHERED_BYTES) {
                    replayGathered();
                }
            });
            if (!gathered.isEmpty()) {
                replayGathered();
            }
        } finally {
            stopWatching.run();
        }
    }

    ReplayReport report() {
        return new ReplayReport(chosen.ids().size(), replayed.get(), Map.copyOf(skipped));
    }

    @Override
    public void answered(Closing closing, @Nullable String refusal) {
        if (closing.request().equals(id)
                && answers.putIfAbsent(closing.letter(), Optional.ofNullable(refusal)) == null) {
            if (refusal == null) {
                replayed.incrementAndGet();
            } else if (!refusal.equals(Closing.ASK_AGAIN)) {
                skip("on the instance that reads its partition, " + refusal);
            }
        }
    }

    private void gather(ConsumerRecord<byte[], byte[]> record) {
        LetterId letter = new LetterId(record.partition(), record.offset());
        ReplayRequests.Outcome outcome = letters.isClosed(letter)
                ? ReplayRequests.Outcome.skip(CLOSED)
                : requests.of(
                        letters.decode(record),
                        Letters.originOf(record.headers()),
                        new Closing(chosen.topicId(), letter, id),
                        options.isForced());
        ProducerRecord<byte[], byte[]> request = outcome.request();
        LaterRecords.Version row = outcome.row();
        if (request == null) {
            skip(requireNonNull(outcome.skipped()));
            return;
        }
        gathered.add(new Request(
                letter,
                request,
                row == null
                        ? null
                        : sources.computeIfAbsent(
                                        row.record().topic(), topic -> new LaterRecords(requests.topics(), topic))
                                .add(row)));
        gatheredBytes += 2L * request.value().length + 1_000;
    }

    private void replayGathered() {
        int from = 0;
        do {
            List<Request> open = gathered.subList(from, Math.min(gathered.size(), from + LetterList.PAGE));
            for (int round = 0; round < MOST_ROUNDS && !open.isEmpty(); round++) {
                sources.values().forEach(LaterRecords::catchUp);
                open = send(withoutOutdated(open));
            }
            open.forEach(request -> skip("its task kept restarting"));
            options.progress().accept(report());
            from += LetterList.PAGE;
        } while (from < gathered.size());
        gathered.clear();
        sources.clear();
        gatheredBytes = 0;
    }

    private List<Request> withoutOutdated(List<Request> page) {
        List<Request> current = new ArrayList<>();
        List<LetterId> superseded = new ArrayList<>();
        for (Request request : page) {
            LaterRecords.Standing standing = request.row() == null
                    ? LaterRecords.Standing.CURRENT
                    : request.row().standing();
            if (standing == LaterRecords.Standing.SUPERSEDED) {
                superseded.add(request.letter());
            } else if (standing == LaterRecords.Standing.UNKNOWN && !options.isForced()) {
                skip(UNKNOWN);
            } else {
                current.add(request);
            }
        }
        if (!options.isDryRun() && !superseded.isEmpty()) {
            requests.topics()
                    .write(superseded.stream()
                            .map(letter -> requests.close(new Closing(chosen.topicId(), letter, "superseded")))
                            .toList());
            letters.await(superseded, letters::isClosed);
        }
        superseded.forEach(letter -> skip(ReplayReport.SUPERSEDED));
        return current;
    }

    /** Returns those that must be asked for again. */
    private List<Request> send(List<Request> page) {
        if (options.isDryRun()) {
            replayed.addAndGet(page.size());
            return List.of();
        }
        requests.topics().write(page.stream().map(Request::record).toList());
        letters.await(
                page.stream().map(Request::letter).toList(),
                letter -> answers.containsKey(letter) || letters.isClosed(letter));
        List<Request> again = new ArrayList<>();
        for (Request request : page) {
            if (!answers.containsKey(request.letter())) {
                skip(CLOSED);
            } else if (Optional.of(Closing.ASK_AGAIN).equals(answers.remove(request.letter()))) {
                again.add(request);
            }
        }
        return again;
    }

    private void skip(String reason) {
        skipped.merge(reason, 1, Integer::sum);
    }

    private record Request(LetterId letter, ProducerRecord<byte[], byte[]> record, LaterRecords.@Nullable Row row) {}
}
