package io.tributary.command.internal.handler;

import static java.util.Objects.requireNonNullElse;

import io.tributary.command.CommandFunction;
import io.tributary.command.CommandHandler;
import io.tributary.command.StatefulCommandFunction;
import io.tributary.command.internal.server.Outbox;
import io.tributary.command.internal.server.OutboxSlots;
import io.tributary.command.internal.server.Responding;
import io.tributary.internal.Types;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.plan.internal.NewKeys;
import io.tributary.plan.internal.Output;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.StepBean;
import io.tributary.plan.internal.StepKind;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.ResultWriter;
import io.tributary.runtime.internal.records.Sink;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import io.tributary.serde.internal.KeyForm;
import io.tributary.topology.internal.Step;
import io.tributary.topology.internal.StepNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.ResolvableType;

/**
 * A declared command handler.
 *
 * @param stateType null for one without state
 * @param handlers all of the application, by their topics; complete once all steps are declared
 */
public record HandlerStep(
        StepSpec spec,
        HandlerSettings settings,
        NewKeys newKeys,
        @Nullable ResolvableType stateType,
        ResolvableType responseType,
        Responding responding,
        Map<String, HandlerStep> handlers)
        implements Step {
    private static final Logger log = LoggerFactory.getLogger(HandlerStep.class);

    /**
     * These shorten a round trip. The broker makes a producer retry a transaction that closely follows another, after
     * {@code retry.backoff.ms}. And a command waits behind whatever else the same fetch brought.
     */
    private static final Map<String, Integer> LATENCY = Map.of(
            StreamsConfig.mainConsumerPrefix(ConsumerConfig.FETCH_MAX_BYTES_CONFIG), 131_072,
            StreamsConfig.producerPrefix(ProducerConfig.RETRY_BACKOFF_MS_CONFIG), 5,
            StreamsConfig.producerPrefix(ProducerConfig.LINGER_MS_CONFIG), 0);

    private static final String EVENTS = "events";
    private static final String STATES = "states";
    private static final String SHARED = "shared";
    private static final String SENDS = "sends-";
    private static final State HANDLED = new State("commands", State.Medium.DISK, State.Content.BY_KEY);
    private static final State STATE_STORE = new State(STATES, State.Medium.CACHED_DISK, State.Content.BY_KEY);

    public static StepKind<Step> kind(Responding responding) {
        Map<String, HandlerStep> handlers = new TreeMap<>();
        return new StepKind<>(
                "Command handler",
                "command-handlers",
                CommandHandler.class,
                List.of(),
                List.of(HANDLED, STATE_STORE),
                bean -> {
                    HandlerStep step = declare(bean, responding, handlers);
                    handlers.merge(step.ownTopic(), step, (one, other) -> one.settings.enabled() ? one : other);
                    return step;
                });
    }

    private static HandlerStep declare(StepBean bean, Responding responding, Map<String, HandlerStep> handlers) {
        ResolvableType[] types =
                bean.as(CommandFunction.class, StatefulCommandFunction.class).getGenerics();
        ResolvableType state = types.length == 5 ? types[2] : null;
        ResolvableType event = types[types.length - 2];
        ResolvableType response = types[types.length - 1];
        HandlerSettings settings = bean.settings(HandlerSettings.class);
        bean.required("from", settings.from());
        bean.rejectFuture(response, "Wait for the value in the handler, and return that.");
        boolean hasEvents = !Types.isVoid(event);
        if (settings.events() != null && !hasEvents) {
            throw bean.invalid(
                    "has events of type " + event + ", and an 'events' topic.",
                    "Declare the type of its events, or leave 'events' out.");
        }
        if (settings.states() != null && (state == null || settings.states().equals(settings.events()))) {
            throw bean.invalid(
                    "has a 'states' topic, but " + (state == null ? "no state." : "its events go there too."),
                    "Declare it as a StatefulCommandFunction with a topic for its states alone, or leave 'states' out.");
        }
        if (state == null && !settings.sends().isEmpty()) {
            throw bean.invalid(
                    "has 'sends', but no state.", "Declare it as a StatefulCommandFunction, whose context can send.");
        }
        // An event may have another key than its command, so it can come from any task.
        NewKeys eventKeys =
                new NewKeys(types[0], requireNonNullElse(settings.events(), bean.unwrittenTopic(settings)), false);
        return new HandlerStep(
                bean.spec(settings, types[0], types[1], hasEvents ? event : null),
                settings,
                eventKeys,
                state,
                response,
                responding,
                handlers);
    }

    @Override
    public void wire(StepNode node) {
        Codecs codecs = node.codecs();
        String source = node.planned().sourceTopic();
        ResolvableType eventType = spec.resultType();
        Invocation.Events events = eventType == null
                ? null
                : new Invocation.Events(
                        settings.events() == null ? null : node.sink(EVENTS),
                        codecs.keys(newKeys.topic(), newKeys.type()),
                        codecs.values(newKeys.topic(), eventType));
        Codec responses = codecs.responses(source, responseType);
        Sink outbox = node.sink(Outbox.OUTPUT.name());
        Sink shared = responding.properties().isMapping() ? node.sink(SHARED) : null;
        LoggedStore handled = node.state().store(HANDLED);
        States.Definition states = stateType == null ? null : states(node, stateType);
        OutboxSlots slots = responding.slots();
        Map<String, Recipient> recipients = new TreeMap<>();
        for (String topic : recipientTopics().toList()) {
            if (!topic.equals(source)) {
                codecs.requireWritable(spec.use(topic, TopicUse.Role.COMMANDS));
            }
            HandlerStep handler = handlers.get(topic);
            recipients.put(
                    topic, Recipient.of(node.sink(SENDS + topic), handler == null ? null : handler.spec, codecs));
        }
        Map<String, Sink> senders =
                senderTopics().collect(Collectors.toMap(topic -> topic, topic -> node.sink(SENDS + topic)));
        ResponseRecovery.Commands commands = new ResponseRecovery.Commands(source, node.pipeline());
        // A response must stay stored for as long as its delivery can take.
        boolean answersFromMemory = node.isExactlyOnce()
                && settings.deduplicationWindow()
                                .compareTo(responding
                                        .properties()
                                        .deliveryTimeout()
                                        .multipliedBy(2))
                        >= 0;
        node.process(
                task -> {
                    Runnable commit = task.context()::commit;
                    Runnable commitSoon =
                            node.isExactlyOnce() ? () -> task.thread().pace().commitSoon(commit) : () -> {};
                    ResponseAddressing addressing = new ResponseAddressing(
                            outbox, slots.slotOf(source, task.context().taskId().partition()), shared, responding);
                    HandledCommands stored =
                            new HandledCommands(task, handled, settings.deduplicationWindow(), node.isExactlyOnce());
                    ResponseRecovery.startIfNeeded(task, commands, stored, addressing);
                    return new HandlerLogic(
                            task,
                            events,
                            responses,
                            addressing,
                            stored,
                            new MemoryResponses(
                                    task,
                                    stored,
                                    responding.queue(),
                                    () -> answersFromMemory && !stored.isRecovering()),
                            states == null ? null : new States(states, task, slots.partitionsOf(source)),
                            new Sagas(
                                    task,
                                    source,
                                    recipients,
                                    senders,
                                    states == null
                                            ? null
                                            : new Timers(task, states.store(), node.sink(SENDS + source), commitSoon),
                                    settings.maxDepth()),
                            commitSoon);
                },
                states == null ? new LoggedStore[] {handled} : new LoggedStore[] {handled, states.store()});
    }

    @Override
    public List<Output> outputs() {
        List<Output> outputs = new ArrayList<>(List.of(Outbox.OUTPUT));
        if (settings.events() != null) {
            outputs.add(spec.output(EVENTS, settings.events(), TopicUse.Role.OUTPUT));
        }
        if (settings.states() != null) {
            outputs.add(spec.output(STATES, settings.states(), TopicUse.Role.TABLE_OUTPUT));
        }
        if (responding.properties().isMapping()) {
            outputs.add(spec.output(SHARED, responding.properties().sharedTopic(), TopicUse.Role.ROUTING));
        }
        Stream.concat(recipientTopics(), senderTopics())
                .distinct()
                .forEach(topic -> outputs.add(spec.output(SENDS + topic, topic, TopicUse.Role.COMMANDS)));
        return outputs;
    }

    @Override
    public String outputAttribute() {
        return EVENTS;
    }

    @Override
    public boolean writesResults() {
        return settings.events() != null;
    }

    @Override
    public void checkAgainstTables(Set<String> tables) {
        if (settings.events() != null && tables.contains(settings.events())) {
            log.warn(
                    "{} writes its events to '{}', which this application reads as a table. A table lags behind, so a command that is decided from it can be wrongly accepted. Decide from the state of a StatefulCommandFunction.",
                    spec,
                    settings.events());
        }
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
    public String replayRisk() {
        return "it could repeat a command that its caller has sent again";
    }

    @Override
    public boolean canRunAgain() {
        return false;
    }

    @Override
    public boolean ownsSource() {
        return true;
    }

    private String ownTopic() {
        return spec.sources().isEmpty() ? "" : spec.sources().get(0);
    }

    private Stream<String> recipientTopics() {
        return stateType == null
                ? Stream.empty()
                : Stream.concat(spec.sources().stream().limit(1), settings.sends().stream())
                        .distinct();
    }

    private Stream<String> senderTopics() {
        return handlers.values().stream()
                .filter(other -> other.recipientTopics().anyMatch(ownTopic()::equals))
                .map(HandlerStep::ownTopic);
    }

    private States.Definition states(StepNode node, ResolvableType type) {
        Codecs codecs = node.codecs();
        LoggedStore store = node.state().store(STATE_STORE);
        String topic = settings.states();
        Codec keys =
                codecs.tableKeys(node.planned().sourceTopic(), newKeys.type()).own();
        node.state().storeUnder(KeyForm.of(keys, newKeys.type()));
        return new States.Definition(
                store,
                keys,
                codecs.state().stored(spec.toString(), store.changelog(), type),
                topic == null
                        ? null
                        : new ResultWriter(
                                node.sink(STATES),
                                codecs.keys(topic, newKeys.type()),
                                null,
                                codecs.values(topic, type),
                                false));
    }
}
