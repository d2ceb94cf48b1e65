package io.tributary.command.internal.handler;

import static java.util.Objects.requireNonNullElse;

import io.tributary.command.CommandFunction;
import io.tributary.command.CommandHandler;
import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.ResponseStats;
import io.tributary.command.internal.server.Outbox;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import io.tributary.topology.internal.plan.NewKeys;
import io.tributary.topology.internal.plan.Output;
import io.tributary.topology.internal.plan.StepKind;
import io.tributary.topology.internal.plan.StepSpec;
import io.tributary.topology.internal.records.LoggedStore;
import io.tributary.topology.internal.wiring.Step;
import io.tributary.topology.internal.wiring.StepNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.streams.StreamsConfig;
import org.springframework.core.ResolvableType;

/** A declared command handler. */
public record HandlerStep(
        StepSpec spec,
        HandlerSettings settings,
        NewKeys newKeys,
        ResolvableType responseType,
        ResponseProperties responses,
        ResponseStats stats)
        implements Step {

    /**
     * These shorten a round trip. A response is visible only once it is committed, and Streams commits only between polls.
     * The broker makes a producer retry a transaction that closely follows another, after {@code retry.backoff.ms}. And a
     * command waits behind whatever else the same fetch brought.
     */
    private static final Map<String, Integer> LATENCY = Map.of(
            StreamsConfig.COMMIT_INTERVAL_MS_CONFIG,
            10,
            StreamsConfig.mainConsumerPrefix(ConsumerConfig.FETCH_MAX_BYTES_CONFIG),
            131_072,
            StreamsConfig.producerPrefix(ProducerConfig.RETRY_BACKOFF_MS_CONFIG),
            5,
            StreamsConfig.POLL_MS_CONFIG,
            5,
            StreamsConfig.producerPrefix(ProducerConfig.LINGER_MS_CONFIG),
            0);

    private static final String EVENTS = "events";
    private static final String SHARED = "shared";

    public static StepKind<Step> kind(ResponseProperties responses, ResponseStats stats) {
        return new StepKind<>("Command handler", "command-handlers", CommandHandler.class, List.of(), bean -> {
            ResolvableType[] types = bean.as(CommandFunction.class).getGenerics();
            HandlerSettings settings = bean.settings(HandlerSettings.class);
            bean.required("from", settings.from());
            bean.rejectFuture(types[3], "Wait for the value in the handler, and return that.");
            boolean hasEvents = types[2].toClass() != Void.class;
            if (settings.events() != null && !hasEvents) {
                throw bean.invalid(
                        "has events of type " + types[2] + ", and an 'events' topic.",
                        "Declare the type of its events, or leave 'events' out.");
            }
            // An event may have another key than its command, so it can come from any task.
            NewKeys eventKeys =
                    new NewKeys(types[0], requireNonNullElse(settings.events(), bean.unwrittenTopic(settings)), false);
            return new HandlerStep(
                    bean.spec(settings, types[0], types[1], hasEvents ? types[2] : null),
                    settings,
                    eventKeys,
                    types[3],
                    responses,
                    stats);
        });
    }

    @Override
    public void wire(StepNode node) {
        Codecs codecs = node.codecs();
        ResolvableType eventType = spec.resultType();
        Invocation.Events eventOutput = eventType == null
                ? null
                : new Invocation.Events(
                        settings.events() == null ? null : node.sink(EVENTS),
                        codecs.keys(newKeys.topic(), newKeys.type()),
                        codecs.values(newKeys.topic(), eventType));
        Codec responseCodec = codecs.responses(node.planned().sourceTopic(), responseType);
        ResponseAddressing addressing = new ResponseAddressing(
                node.sink(Outbox.OUTPUT.name()), responses.isMapping() ? node.sink(SHARED) : null, stats);
        LoggedStore store = node.store("commands");
        node.process(
                task -> new HandlerLogic(
                        task,
                        eventOutput,
                        responseCodec,
                        addressing,
                        new HandledCommands(task, store, settings.deduplicationWindow(), node.isExactlyOnce())),
                store.onDisk());
    }

    @Override
    public List<Output> outputs() {
        List<Output> outputs = new ArrayList<>(List.of(Outbox.OUTPUT));
        String events = settings.events();
        if (events != null) {
            outputs.add(spec.output(EVENTS, events, TopicUse.Role.OUTPUT));
        }
        if (responses.isMapping()) {
            outputs.add(spec.output(SHARED, responses.sharedTopic(), TopicUse.Role.ROUTING));
        }
        return outputs;
    }

    @Override
    public String outputAttribute() {
        return EVENTS;
    }

    @Override
    public String atLeastOnceRisk() {
        return "can run a command twice, or answer one whose events were not written";
    }

    @Override
    public Map<String, Integer> latencySettings() {
        return LATENCY;
    }

    @Override
    public boolean ownsSource() {
        return true;
    }
}
