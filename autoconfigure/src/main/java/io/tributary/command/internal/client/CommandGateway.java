package io.tributary.command.internal.client;

import static java.util.Objects.requireNonNull;

import io.micrometer.observation.ObservationRegistry;
import io.tributary.command.CommandClient;
import io.tributary.command.CommandClients;
import io.tributary.internal.StartupException;
import io.tributary.internal.Types;
import io.tributary.internal.cluster.Cluster;
import io.tributary.internal.cluster.TopicProvisioner;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.lifecycle.Phases;
import io.tributary.internal.lifecycle.ShutdownBudget;
import io.tributary.serde.internal.Codecs;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.util.function.SingletonSupplier;

/** Makes clients, and owns the connection that they share. */
public final class CommandGateway implements CommandClients, SmartLifecycle, DisposableBean {

    private final ClientConfig config;
    private final PendingCalls calls;
    private final Codecs codecs;
    private final TopicProvisioner provisioner;
    private final ShutdownBudget budget;
    private final Supplier<Optional<Loopback>> loopback;
    private final Supplier<ObservationRegistry> observations;
    private final Set<TopicUse> declared = ConcurrentHashMap.newKeySet();

    private final CallbackThreads callers = new CallbackThreads();
    private final Ids ids = new Ids();
    private volatile @Nullable ClientConnection connection;
    private volatile boolean stopped;
    private volatile boolean running;

    public CommandGateway(
            ClientConfig config,
            PendingCalls calls,
            Codecs codecs,
            TopicProvisioner provisioner,
            ShutdownBudget budget,
            Supplier<ObservationRegistry> observations,
            Supplier<@Nullable Loopback> loopback) {
        this.loopback = SingletonSupplier.of(() -> Optional.ofNullable(loopback.get()));

        this.config = config;
        this.calls = calls;
        this.codecs = codecs;
        this.provisioner = provisioner;
        this.budget = budget;
        this.observations = SingletonSupplier.of(observations);
    }

    @Override
    public <K, C, R> CommandClient<K, C, R> client(
            String topic,
            ParameterizedTypeReference<K> keyType,
            ParameterizedTypeReference<C> commandType,
            ParameterizedTypeReference<R> responseType) {
        TopicUse use = new TopicUse(topic, TopicUse.Role.OUTPUT, "A command client");
        codecs.requireWritable(use);
        declared.add(use);
        if (config().client().responseTopic() == null && !provisioner.mayCreateOwn()) {
            throw new StartupException(
                    "A command client needs a response topic, but tributary.create-topics is none.",
                    "Name a ready-made one in tributary.client.response-topic.");
        }
        return new TypedClient<>(
                this,
                topic,
                codecs.keys(topic, Types.of(keyType)),
                codecs.values(topic, Types.of(commandType)),
                codecs.responses(topic, Types.of(responseType)));
    }

    @Override
    public void start() {
        stopped = false;
        budget.renew();
        if (!declared.isEmpty() && config().connects()) {
            List<TopicUse> uses = new ArrayList<>(declared);
            String readyMade = config().client().responseTopic();
            if (readyMade != null) {
                uses.add(new TopicUse(readyMade, TopicUse.Role.RESPONSES, "A command client"));
            }
            if (config().responses().isMapping()) {
                uses.add(new TopicUse(config().responses().mappingTopic(), TopicUse.Role.ROUTING, "A command client"));
            }
            Cluster cluster = requireNonNull(connect()).cluster();
            cluster.brokers();
            provisioner.provide(cluster, uses, Optional.empty());
        }
        running = true;
    }

    @Override
    public void stop() {
        ClientConnection closing;
        synchronized (this) {
            stopped = true;
            closing = connection;
            connection = null;
        }
        if (closing != null) {
            closing.close(budget);
        }
        running = false;
    }

    /** Covers a context that fails before or while it starts. */
    @Override
    public void destroy() {
        stop();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return Phases.CLIENT;
    }

    ClientConfig config() {
        return config;
    }

    ObservationRegistry observations() {
        return observations.get();
    }

    /** Hands the call's end to the caller's code, once the call has made room for another. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void whenEnded(Call call, BiConsumer<Call.Reply, Throwable> action) {
        call.outcome().whenComplete((reply, failure) -> {
            calls.remove(call);
            callers.execute(() -> action.accept(reply, failure));
        });
    }

    void submit(Call call, String topic, @Nullable ProducerRecord<byte[], byte[]> command) {
        if (!calls.add(call)) {
            return;
        }
        if (loopback.get().isPresent()) {
            loopback.get().get().submit(call, command);
            return;
        }
        // The call is added first, so a stop that this does not see yet will see the call, and end it.
        ClientConnection open = connection != null ? connection : connect();
        if (open == null || stopped) {
            call.notSent("the application has stopped", null);
        } else {
            open.submit(call, topic, command);
        }
    }

    String nextId() {
        return ids.next();
    }

    /** Null once stopped. It does not touch the network. */
    private synchronized @Nullable ClientConnection connect() {
        if (connection == null && !stopped) {
            connection = new ClientConnection(config(), calls);
        }
        return connection;
    }
}
