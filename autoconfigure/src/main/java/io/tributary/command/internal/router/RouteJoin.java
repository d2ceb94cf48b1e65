package io.tributary.command.internal.router;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tributary.command.CommandHeaders;
import io.tributary.command.internal.OutboxEntry;
import io.tributary.command.internal.Response;
import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.ResponseStats;
import io.tributary.command.internal.server.Outbox;
import io.tributary.command.internal.server.OutboxSlots;
import io.tributary.command.internal.server.Responding;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.runtime.internal.ExpiringStore;
import io.tributary.runtime.internal.StepThreads;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.Sink;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Joins mappings and responses by command id, whichever comes first. A response goes to every address mapped so far.
 * It is kept for later mappings, except a failure that has been delivered, which a retry must not be given.
 */
final class RouteJoin extends ContextualProcessor<byte[], byte[], byte[], Object> {

    private static final StoredFormat FORMAT = new StoredFormat("route", 1);
    private static final int MAX_ADDRESSES = 100;

    private final ResponseProperties properties;
    private final ResponseStats stats;
    private final Sink outbox;
    private final OutboxSlots slots;
    private final StepThreads threads;
    private final boolean exactlyOnce;
    private final LoggedStore logged;
    private @Nullable ExpiringStore routes;

    RouteJoin(Responding responding, StepThreads threads, boolean exactlyOnce, Sink outbox, LoggedStore logged) {
        this.properties = responding.properties();
        this.stats = responding.stats();
        this.slots = responding.slots();
        this.threads = threads;
        this.exactlyOnce = exactlyOnce;
        this.outbox = outbox;
        this.logged = logged;
    }

    @Override
    public void init(ProcessorContext<byte[], Object> context) {
        super.init(context);
        routes = new ExpiringStore(context, threads.current(), logged, FORMAT, properties.mappingRetention());
    }

    @Override
    public void close() {
        if (routes != null) {
            routes.close();
        }
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
        byte[] id = record.key();
        boolean isMapping = context().recordMetadata().orElseThrow().topic().equals(properties.mappingTopic());
        String address = isMapping && record.value() != null ? new String(record.value(), UTF_8).strip() : "";
        if (id == null || !Response.isLegalId(id) || (isMapping && !TopicUse.isLegal(address))) {
            stats.outcomes().add(ResponseStats.Outcome.ILLEGAL_ADDRESS);
            return;
        }
        ExpiringStore store = requireNonNull(routes);
        Route route = Route.readFrom(store.get(id));
        List<String> addresses = new ArrayList<>(route.addresses());
        if (isMapping && !addresses.contains(address)) {
            addresses.add(address);
        }
        if (addresses.size() > MAX_ADDRESSES) {
            addresses.remove(0);
            stats.outcomes().add(ResponseStats.Outcome.EVICTED);
        }
        Response response = isMapping ? route.response() : fitting(Response.of(record.headers(), record.value()));
        Headers echoed = isMapping ? route.echoed() : Outbox.echo(record.headers(), properties.headers());

        if (response != null && !addresses.isEmpty()) {
            Headers headers = properties
                    .headers()
                    .removeFrom(response.describeIn(HeaderSets.copyOf(echoed)))
                    .remove(CommandHeaders.COMMAND_ID);
            headers.add(properties.headers().correlationId(), id).add(CommandHeaders.COMMAND_ID, id);
            for (String to : isMapping ? List.of(address) : addresses) {
                send(new OutboxEntry(to, -1, response.value()), headers);
            }
            response = response.isFailure() ? null : response;
        }
        byte[] entry = new Route(addresses, response, echoed).writeTo(store.newEntry());
        if (logged.limit().fits(id, entry, HeaderSets.empty())) {
            store.put(id, entry);
        } else {
            stats.outcomes().add(ResponseStats.Outcome.EVICTED);
        }
    }

    private void send(OutboxEntry entry, Headers headers) {
        try {
            context()
                    .forward(Outbox.record(
                                    outbox,
                                    slots.slotOf(
                                            properties.mappingTopic(),
                                            context().taskId().partition()),
                                    entry,
                                    headers,
                                    context().currentSystemTimeMs())
                            .record());
            if (exactlyOnce) {
                threads.current().pace().commitSoon(context()::commit);
            }
        } catch (RecordTooLargeException outboxTooSmall) {
            stats.outcomes().add(ResponseStats.Outcome.UNDELIVERABLE);
        }
    }

    /** Leaves room for the addresses and the headers, which are all bounded. */
    private Response fitting(Response response) {
        int limit = Math.min(outbox.limit().maxBytes(), logged.limit().maxBytes()) - 49_152;
        byte[] value = response.value();
        return value == null || value.length <= limit
                ? response
                : Response.failed(
                        "undeliverable-response",
                        "The response has " + value.length + " bytes, but the limit is " + limit);
    }

    /** What is stored for a command id: its addresses, and its latest response. */
    record Route(List<String> addresses, @Nullable Response response, Headers echoed) {

        static Route readFrom(@Nullable FrameReader frame) {
            if (frame == null) {
                return new Route(List.of(), null, HeaderSets.empty());
            }
            List<String> addresses = new ArrayList<>();
            for (int count = frame.int32(); count > 0; count--) {
                addresses.add(frame.text());
            }
            return frame.int32() == 1
                    ? new Route(addresses, Response.readFrom(frame), frame.headers())
                    : new Route(addresses, null, HeaderSets.empty());
        }

        byte[] writeTo(FrameWriter frame) {
            frame.int32(addresses.size());
            addresses.forEach(frame::text);
            return (response == null
                            ? frame.int32(0)
                            : response.writeTo(frame.int32(1)).headers(echoed))
                    .toBytes();
        }
    }
}
