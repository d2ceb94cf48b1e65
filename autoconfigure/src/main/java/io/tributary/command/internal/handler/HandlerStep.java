package io.tributary.command.internal.handler;

import static java.util.Objects.requireNonNull;

import io.tributary.command.CommandFunction;
import io.tributary.command.CommandHandler;
import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.ResponseStats;
import io.tributary.command.internal.server.Outbox;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import io.tributary.topology.internal.plan.Output;
import io.tributary.topology.internal.plan.StepKind;
import io.tributary.topology.internal.plan.StepSpec;
import io.tributary.topology.internal.task.LoggedStore;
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
        ResolvableType eventType,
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
            if ((settings.events() == null) != (types[2].toClass() == Void.class)) {
                throw bean.invalid(
                        "has events of type " + types[2] + ", and " + (settings.events() == null ? "no" : "an")
                                + " 'events' topic.",
                        "Set 'events' to the topic for them, or declare the event type as Void and leave it out.");
            }
            return new HandlerStep(
                    bean.spec(settings, types[0], types[1], null), settings, types[2], types[3], responses, stats);
        });
    }

    @Override
    public void wire(StepNode node) {
        Codecs codecs = node.codecs();
        String events = settings.events();
        Invocation.Events eventOutput = events == null
                ? null
                : new Invocation.Events(
                        node.sink(EVENTS),
                        codecs.keys(events, requireNonNull(spec.keyType())),
                        codecs.values(events, eventType));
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
    public ResolvableType outputType() {
        return eventType;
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
