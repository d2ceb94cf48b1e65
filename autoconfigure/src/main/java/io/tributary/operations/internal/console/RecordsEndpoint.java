package io.tributary.operations.internal.console;

import static java.util.Objects.requireNonNullElse;

import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.ReplayOptions;
import io.tributary.deadletter.ReplayReport;
import io.tributary.internal.Text;
import io.tributary.replay.internal.LetterService;
import io.tributary.serde.internal.Codecs;
import io.tributary.table.TableNotReadyException;
import io.tributary.table.UnreadableRowException;
import io.tributary.table.internal.RowFinding;
import io.tributary.table.internal.Tables;
import java.security.Principal;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.util.StringUtils;

/** The {@code tributaryrecords} endpoint, which shows and changes records. Those are private data, so its access is none by default. */
@Endpoint(id = RecordsEndpoint.ID, defaultAccess = Access.NONE)
public class RecordsEndpoint {
    public static final String ID = "tributaryrecords";

    private static final int MAX_PAGE = 200;
    private static final int JOBS_KEPT = 20;

    private final LetterService service;
    private final Tables tables;
    private final Codecs codecs;
    private final Inquiries inquiries;
    private final SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor("tributary-console-");
    private final Map<String, Job> jobs = Collections.synchronizedMap(new LinkedHashMap<>());

    public RecordsEndpoint(Inquiries inquiries, Tables tables) {
        this.inquiries = inquiries;
        this.service = inquiries.service();
        this.tables = tables;
        this.codecs = inquiries.codecs();
        executor.setDaemon(true);
    }

    /**
     * {@code causes}, {@code letters}, {@code chosen} and {@code listing} take the filters, and the last also the group that is open, as its step,
     * reason and exception with blanks between them. {@code job} takes an id, {@code row} a table and a key, {@code details} a step,
     * {@code lookup} and {@code origins} a step and a key.
     */
    @ReadOperation
    public @Nullable Object read(
            @Selector String what,
            @Nullable String step,
            @Nullable String reason,
            @Nullable String exception,
            @Nullable String key,
            @Nullable String id,
            @Nullable Long since,
            @Nullable Integer skip,
            @Nullable Integer limit,
            @Nullable String table,
            @Nullable Long before,
            @Nullable String group,
            @Nullable String at) {
        DeadLetterQuery query = query(step, reason, exception, key, id, since, before);
        String[] open = requireNonNullElse(group, "").split(" ", -1);
        String typed = requireNonNullElse(key, "");
        return unlessStarting(() -> switch (what) {
            case "causes" -> inquiries.causes(query);
            case "listing" ->
                inquiries.listing(
                        query,
                        open.length != 3 ? null : query(open[0], open[1], open[2], key, id, since, before),
                        requireNonNullElse(skip, 0));
            case "chosen" -> inquiries.choose(query, step);

            case "details" -> inquiries.details(step);
            case "lookup" -> inquiries.lookup(step, typed, requireNonNullElse(at, ""));
            case "origins" -> inquiries.origins(String.valueOf(step), typed);
            case "letters" ->
                service
                        .find(query.skip(Math.max(0, requireNonNullElse(skip, 0)))
                                .limit(Math.max(0, Math.min(MAX_PAGE, requireNonNullElse(limit, MAX_PAGE)))))
                        .stream()
                        .map(LetterView::of)
                        .toList();
            case "job" -> jobs.get(id);
            case "row" ->
                tables.all().stream()
                        .filter(one -> one.topic().equals(table))
                        .findFirst()
                        .map(one -> RowFinding.of(one, typed, codecs))
                        .orElse(null);
            default -> null;
        });
    }

    /** Begins a {@code replay}, a {@code dry-run} or a {@code discard}. The time and the limit keep it to what its caller has seen.
     * With {@code ids}, which has commas between them, it is for just those letters, and answers when it has ended. So no later request need come to this instance.
     */
    @WriteOperation
    public @Nullable Object begin(
            @Selector String what,
            SecurityContext security,
            @Nullable String step,
            @Nullable String reason,
            @Nullable String exception,
            @Nullable String key,
            @Nullable String id,
            @Nullable Long since,
            @Nullable Long before,
            int limit,
            @Nullable Boolean force,
            @Nullable String ids,
            @Nullable String mark) {
        if (what.equals("aftermath")
                && step != null
                && mark != null) { // it changes nothing, but the mark is too long for an address
            return unlessStarting(() -> service.aftermath().since(step, mark));
        }
        if (!Set.of("replay", "dry-run", "discard").contains(what) || limit < 0) {
            return null;
        }
        DeadLetterQuery query =
                query(step, reason, exception, key, id, since, before).limit(limit);
        Principal user = security.getPrincipal();
        LetterService theirs =
                service.onBehalfOf(user == null ? "An anonymous user" : "The user '" + user.getName() + "'");
        Job job = new Job(UUID.randomUUID().toString(), true, 0, 0, Map.of(), null);
        remember(job);
        if (ids != null) {
            run(
                    job.id(),
                    what,
                    query.ids(StringUtils.commaDelimitedListToStringArray(ids)),
                    Boolean.TRUE.equals(force),
                    theirs);
            return jobs.remove(job.id());
        }
        executor.execute(() -> run(job.id(), what, query, Boolean.TRUE.equals(force), theirs));
        return job;
    }

    /** What cannot be told while Streams starts or its broker is away is no fault of the server's. */
    private static @Nullable Object unlessStarting(Supplier<@Nullable Object> answer) {
        try {
            return answer.get();
        } catch (IllegalStateException | KafkaException | TableNotReadyException | UnreadableRowException ex) {
            return new WebEndpointResponse<>(
                    Map.of("error", Text.cause(ex)), WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE);
        }
    }

    private void run(String id, String what, DeadLetterQuery query, boolean force, LetterService theirs) {
        Consumer<ReplayReport> progress = report -> jobs.computeIfPresent(id, (same, job) -> job.with(report));
        try {
            if (what.equals("discard")) {
                int count = theirs.discard(query);
                progress.accept(new ReplayReport(count, count, Map.of()));
            } else {
                ReplayOptions options =
                        (force ? ReplayOptions.defaults().forced() : ReplayOptions.defaults()).withProgress(progress);
                progress.accept(theirs.replay(query, what.equals("replay") ? options : options.dryRun()));
            }
            jobs.computeIfPresent(id, (same, job) -> job.ended(null));
        } catch (RuntimeException ex) {
            jobs.computeIfPresent(id, (same, job) -> job.ended(Text.cause(ex)));
        }
    }

    private synchronized void remember(Job job) {
        if (jobs.size() >= JOBS_KEPT && !jobs.values().removeIf(earlier -> !earlier.running())) {
            throw new InvalidEndpointRequestException("Too many jobs are running", "Too many jobs are running");
        }
        jobs.put(job.id(), job);
    }

    private static DeadLetterQuery query(
            @Nullable String step,
            @Nullable String reason,
            @Nullable String exception,
            @Nullable String key,
            @Nullable String id,
            @Nullable Long since,
            @Nullable Long before) {
        DeadLetterQuery query = DeadLetterQuery.all();
        query = step == null ? query : query.step(step);
        query = exception == null ? query : query.exception(exception);
        query = key == null ? query : query.key(key);
        query = id == null ? query : query.ids(id);
        query = since == null ? query : query.since(Instant.ofEpochMilli(since));
        query = before == null ? query : query.before(Instant.ofEpochMilli(before));
        return reason == null
                ? query
                : query.reason(Stream.of(DeadLetterReason.values())
                        .filter(known -> known.headerValue().equals(reason))
                        .findFirst()
                        .orElseThrow(() -> new InvalidEndpointRequestException(
                                "There is no such reason", "There is no such reason")));
    }
}
