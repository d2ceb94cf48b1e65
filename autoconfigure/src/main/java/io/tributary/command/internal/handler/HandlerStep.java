package io.tributary.command.internal.handler;

import static java.util.Objects.requireNonNull;

import io.tributary.command.CommandFunction;
import io.tributary.command.CommandHandler;
import io.tributary.command.internal.OutboxEntry;
import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.ResponseStats;
import io.tributary.internal.TopicUse;
import io.tributary.serde.internal.Codecs;
import io.tributary.topology.internal.Step;
import io.tributary.topology.internal.StepKind;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.StepSpec;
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
     * A response is seen only once it is committed, and Streams commits only between polls. A transaction that closely
     * follows another is retried, and a command waits behind whatever was fetched before it.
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

    public static StepKind kind(ResponseProperties responses, ResponseStats stats) {
        return new StepKind("Command handler", "command-handlers", CommandHandler.class, bean -> {
            ResolvableType[] types = bean.as(CommandFunction.class).getGenerics();
            HandlerSettings settings = bean.settings(HandlerSettings.class);
            bean.required("from", settings.from());
            if ((settings.events() == null) != (types[2].toClass() == Void.class)) {
                throw bean.mistake(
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
        node.uses(spec.name());
        Codecs codecs = node.codecs();
        String events = settings.events();
        String outbox = OutboxEntry.topicOf(node.runtime().applicationId());
        String store = node.store("commands");
        Handling.Layout layout = new Handling.Layout(
                events == null
                        ? null
                        : new Invocation.Events(
                                node.outlet("events", events),
                                codecs.keys(events, requireNonNull(spec.keyType())),
                                codecs.values(events, eventType)),
                codecs.responses(node.planned().sourceTopic(), responseType),
                new Replies(
                        node.outlet("outbox", outbox),
                        responses.isMapping() ? node.outlet("shared", responses.sharedTopic()) : null,
                        stats),
                store,
                node.changelog(store),
                settings.deduplicationWindow(),
                node.runtime().isExactlyOnce());
        node.process(task -> new Handling(task, layout), ExpiringStore.builder(store));
        node.sink("outbox", outbox);
        if (events != null) {
            node.sink("events", events);
        }
        if (responses.isMapping()) {
            node.sink("shared", responses.sharedTopic());
        }
    }

    @Override
    public List<TopicUse> topics() {
        return spec.topics(
                spec.use(settings.events(), TopicUse.Role.OUTPUT),
                spec.use(responses.isMapping() ? responses.sharedTopic() : null, TopicUse.Role.ROUTING));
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
