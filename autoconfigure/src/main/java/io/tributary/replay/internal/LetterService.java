package io.tributary.replay.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.DeadLetterCause;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.ReplayOptions;
import io.tributary.deadletter.ReplayReport;
import io.tributary.internal.Text;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.Assert;

/** Lists, replays and discards letters on someone's behalf, and logs who that was. */
public record LetterService(OpenLetters letters, ReplayRequests requests, String who) {

    private static final Logger log = LoggerFactory.getLogger(LetterService.class);

    public LetterService onBehalfOf(String other) {
        return new LetterService(letters, requests, other);
    }

    public List<DeadLetter> find(DeadLetterQuery query) {
        List<LetterId> ids = letters.select(query).ids();
        return ids.size() > LetterList.PAGE
                ? new LetterList(letters, ids)
                : letters.read(ids).stream().map(letters::decode).toList();
    }

    /** Oldest first. */
    public List<String> ids(DeadLetterQuery query) {
        return letters.select(query).ids().stream().map(LetterId::toString).toList();
    }

    public Aftermath aftermath() {
        return new Aftermath(
                requests.steps(), requests.topics(), requests.names().deadLetters());
    }

    public List<DeadLetterCause> summarize(DeadLetterQuery query) {
        return letters.summarize(query);
    }

    public ReplayReport replay(DeadLetterQuery query, ReplayOptions options) {
        requireReplay();
        ReplayRun run = new ReplayRun(letters, requests, letters.select(query), options);
        try {
            run.run();
            letters.refresh();
            return run.report();
        } finally {
            ReplayReport report = run.report();
            if (!options.isDryRun()) {
                log.info(
                        "{} replayed {} of {} dead letters {}{}. Skipped: {}",
                        Text.line(who),
                        report.replayed(),
                        report.chosen(),
                        query,
                        options.isForced() ? " by force" : "",
                        new TreeMap<>(report.skipped()));
            }
        }
    }

    public int discard(DeadLetterQuery query) {
        requireReplay();
        // Asked first, so that a request which has been taken since then is seen either as waiting or as closed.
        Map<String, Map<Integer, Long>> taken = new HashMap<>();
        requests.names()
                .allRequests()
                .forEach((topic, group) ->
                        taken.put(topic, new HashMap<>(requests.topics().committed(group, topic))));
        OpenLetters.Selection chosen = letters.select(query);
        taken.forEach((topic, offsets) -> requireNoReplayOf(chosen, topic, offsets));
        AtomicInteger discarded = new AtomicInteger();
        try {
            chosen.pages(requests.hasHandlers() ? LetterList.PAGE : 10_000).forEach(page -> {
                Map<LetterId, DeadLetter> read = !requests.hasHandlers()
                        ? Map.of()
                        : letters.read(page).stream()
                                .collect(Collectors.toMap(
                                        record -> new LetterId(record.partition(), record.offset()), letters::decode));
                requests.topics()
                        .write(page.stream()
                                .map(id -> new Closing(chosen.topicId(), id, "discard"))
                                .map(closing -> read.containsKey(closing.letter())
                                        ? requests.discard(requireNonNull(read.get(closing.letter())), closing)
                                        : requests.close(closing))
                                .toList());
                discarded.addAndGet(page.size());
            });
            letters.await(chosen.ids(), letters::isClosed);
            letters.refresh();
        } finally {
            log.info(
                    "{} discarded {} of {} dead letters {}",
                    Text.line(who),
                    discarded,
                    chosen.ids().size(),
                    query);
        }
        return discarded.get();
    }

    /** A request that waits for its step cannot be taken back, so its letter must not seem discarded. */
    private void requireNoReplayOf(OpenLetters.Selection chosen, String topic, Map<Integer, Long> notTakenFrom) {
        Set<LetterId> requested = new HashSet<>();
        requests.topics().scan(topic, notTakenFrom, request -> {
            Optional.ofNullable(Closing.letterIn(request.key(), chosen.topicId()))
                    .ifPresent(requested::add);
            return true;
        });
        chosen.ids().stream()
                .filter(letter -> requested.contains(letter) && !letters.isClosed(letter))
                .findFirst()
                .ifPresent(letter -> {
                    throw new IllegalStateException("Nothing was discarded: the replay of letter " + letter
                            + " has been asked for, and happens once its step takes records again");
                });
    }

    private void requireReplay() {
        Assert.state(requests.names().isOn(), "Closing dead letters needs tributary.errors.replay=true");
    }
}
