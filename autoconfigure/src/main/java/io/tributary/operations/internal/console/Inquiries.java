package io.tributary.operations.internal.console;

import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterCause;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicRecords;
import io.tributary.join.internal.JoinFinding;
import io.tributary.join.internal.JoinStep;
import io.tributary.replay.internal.LetterService;
import io.tributary.runtime.internal.Incidents;
import io.tributary.serde.internal.Codecs;
import io.tributary.serde.internal.json.CanonicalJson;
import io.tributary.table.internal.RowFinding;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.StepWiring;
import io.tributary.view.internal.RowOrigins;
import io.tributary.view.internal.Views;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Answers what the console asks about records. Each answer is whole, and any instance can give it. */
public record Inquiries(LetterService service, StepWiring steps, Views views, TopicRecords topics, Codecs codecs) {

    private static final int PAGE = 25;
    /** As many as one confirmation can be for. */
    private static final int MOST_IDS = 200_000;

    /** All that the list of letters shows: the causes that the filters choose, and one page of the group that is open, newest first. */
    Listing listing(DeadLetterQuery filters, @Nullable DeadLetterQuery group, int skip) {
        List<DeadLetterCause> all = service.summarize(DeadLetterQuery.all());
        List<String> ids = new ArrayList<>(group == null ? List.of() : service.ids(group));
        Collections.reverse(ids);
        int first = Math.max(0, Math.min(skip, (ids.size() - 1) / PAGE * PAGE));
        List<String> page = ids.subList(first, Math.min(ids.size(), first + PAGE));
        return new Listing(
                all.stream()
                        .collect(Collectors.groupingBy(
                                DeadLetterCause::step, Collectors.summingInt(DeadLetterCause::count))),
                causes(filters),
                first,
                PAGE,
                page.isEmpty()
                        ? List.of()
                        : service.find(DeadLetterQuery.all().ids(page)).stream()
                                .sorted(Comparator.comparingInt(letter -> page.indexOf(letter.id())))
                                .map(LetterView::of)
                                .toList(),
                steps.nodes().stream()
                        .filter(node -> node.stats().incidents().lastFailure() != null)
                        .collect(Collectors.toMap(
                                node -> node.spec().name(),
                                node -> readable(
                                        requireNonNull(node.stats().incidents().lastFailure())))));
    }

    List<Cause> causes(DeadLetterQuery query) {
        return service.summarize(query).stream()
                .map(cause -> new Cause(
                        cause.step(),
                        cause.reason().headerValue(),
                        cause.exception(),
                        cause.count(),
                        cause.oldest().toEpochMilli(),
                        cause.newest().toEpochMilli()))
                .toList();
    }

    /** The very letters that a confirmation is about, and the mark from which the outcome of their replay is told. */
    Chosen choose(DeadLetterQuery query, @Nullable String step) {
        return new Chosen(
                service.ids(query.limit(MOST_IDS)),
                step == null ? "" : service.aftermath().mark(step));
    }

    @Nullable
    Details details(@Nullable String step) {
        return node(step)
                .map(node -> node.stats().incidents())
                .map(incidents -> new Details(
                        incidents.oldestHeld(),
                        incidents.lastMisses().stream()
                                .map(miss -> new Incidents.Miss(
                                        typed(miss.key()), miss.at() == null ? null : typed(miss.at())))
                                .toList()))
                .orElse(null);
    }

    @Nullable
    RowFinding lookup(@Nullable String step, String key, String at) {
        return node(step)
                .map(node -> node.planned().step())
                .filter(JoinStep.class::isInstance)
                .map(join -> JoinFinding.of((JoinStep) join, key, at, codecs))
                .orElse(null);
    }

    List<RowOrigins> origins(String step, String key) {
        return views.originsOf(step, key, topics);
    }

    private Optional<StepNode> node(@Nullable String step) {
        return steps.nodes().stream()
                .filter(node -> node.spec().name().equals(step))
                .findFirst();
    }

    private static Incidents.Failure readable(Incidents.Failure failure) {
        return new Incidents.Failure(
                failure.time(), failure.reason(), requireNonNull(LetterView.readable(failure.message())));
    }

    /** As a person would type it. */
    private static String typed(Object value) {
        return Text.line(
                value instanceof byte[] bytes
                        ? Text.shown(bytes)
                        : value.getClass().isRecord() ? Text.shown(CanonicalJson.write(value)) : value);
    }

    /** The open letters of one step, reason and exception. */
    public record Cause(String step, String reason, String exception, int count, long oldest, long newest) {}

    /** The list, with the number of open letters and the last failure of each step. */
    public record Listing(
            Map<String, Integer> open,
            List<Cause> causes,
            int skip,
            int pageSize,
            List<LetterView> letters,
            Map<String, Incidents.Failure> failures) {}

    /** Some letters, oldest first. */
    public record Chosen(List<String> ids, String mark) {}

    /** What this instance knows of a step's records. */
    public record Details(List<Incidents.Held> held, List<Incidents.Miss> misses) {}
}
