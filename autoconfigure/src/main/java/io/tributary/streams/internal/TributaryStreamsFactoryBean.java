package io.tributary.streams.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.kafka.internal.PlainClients;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.config.StreamsDefaults;
import io.tributary.plan.internal.config.StreamsDefaultsCustomizer;
import io.tributary.plan.internal.config.WithoutDsl;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.kafka.annotation.KafkaStreamsDefaultConfiguration;
import org.springframework.kafka.config.KafkaStreamsConfiguration;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.kafka.config.StreamsBuilderFactoryBeanConfigurer;
import org.springframework.util.function.ThrowingSupplier;

/**
 * The application's one {@code defaultKafkaStreamsBuilder}. It is a subclass so that Tributary can add to the topology
 * last, and run its checks on every start, while all of the factory bean's setters stay free for the user.
 */
public final class TributaryStreamsFactoryBean extends StreamsBuilderFactoryBean {

    private final ObjectProvider<TopologyAssembly> assembly;
    private final ObjectProvider<StreamsLifecycle> lifecycle;
    private final Properties usersOwn = new Properties();
    private volatile List<Pipeline> pipelines = List.of();
    private boolean leavesGroup;
    private KafkaClientSupplier clients = new PlainClients();
    private volatile @Nullable StreamsLifecycle assembled;
    private int closeSeconds = (int) DEFAULT_CLOSE_TIMEOUT.toSeconds();

    /**
     * Applies the configurers as Spring Kafka does, and then adds Tributary's defaults. The assembly and the lifecycle
     * are built from the configuration that results, so they can be asked for only later.
     */
    public TributaryStreamsFactoryBean(
            @Qualifier(KafkaStreamsDefaultConfiguration.DEFAULT_STREAMS_CONFIG_BEAN_NAME)
                    KafkaStreamsConfiguration config,
            List<StreamsBuilderFactoryBeanConfigurer> configurers,
            List<StreamsDefaultsCustomizer> customizers,
            ObjectProvider<TopologyAssembly> assembly,
            ObjectProvider<StreamsLifecycle> lifecycle) {
        super(config);

        this.assembly = assembly;
        this.lifecycle = lifecycle;
        configurers.forEach(configurer -> configurer.configure(this));
        usersOwn.putAll(requireNonNull(getStreamsConfiguration()));
        StreamsDefaults defaults =
                new StreamsDefaults(requireNonNull(getStreamsConfiguration()), PlannedStep.DEFAULT_PIPELINE);
        customizers.forEach(customizer -> customizer.customize(defaults));
        setStreamsConfiguration(defaults.properties());
    }

    /** The configuration before Tributary added to it. */
    public Properties usersOwnConfiguration() {
        return usersOwn;
    }

    /** Each pipeline that has any, by its name. */
    public Map<String, Topology> topologies() {
        return pipelines.stream()
                .collect(Collectors.toMap(Pipeline::name, Pipeline::topology, (one, other) -> one, TreeMap::new));
    }

    @Override
    public void setLeaveGroupOnClose(boolean leave) {
        super.setLeaveGroupOnClose(leave);
        leavesGroup = leave;
    }

    @Override
    public void setClientSupplier(KafkaClientSupplier supplier) {
        clients = supplier;
    }

    @Override
    public void setCloseTimeout(int seconds) {
        closeSeconds = seconds;
    }

    @Override
    public void afterSingletonsInstantiated() {
        boolean hasDsl = assembly.getObject()
                .assemble(ThrowingSupplier.of(this::getObject).get(), () -> {
                    super.afterSingletonsInstantiated();
                    return getTopology().describe();
                });
        if (hasDsl) {
            setStreamsConfiguration(WithoutDsl.takeBack(requireNonNull(getStreamsConfiguration())));
        }
        pipelines = Stream.<Pipeline>concat(
                        Stream.of(new DefaultPipeline()),
                        assembly.getObject().namedPipelines(() -> clients, () -> leavesGroup))
                .filter(pipeline -> !pipeline.isEmpty())
                .toList();
        assembled = lifecycle.getObject();
    }

    @Override
    public void start() {
        if (!pipelines.isEmpty()) {
            requireNonNull(assembled).start(pipelines);
        }
    }

    @Override
    public void stop() {
        StreamsLifecycle current = assembled;
        if (current != null) {
            current.stop();
        }
    }

    /** Also while Streams is being restarted, or Spring would not stop it. */
    @Override
    public boolean isRunning() {
        StreamsLifecycle current = assembled;
        return current != null && current.isStarted();
    }

    private final class DefaultPipeline implements Pipeline {
        @Override
        public String name() {
            return PlannedStep.DEFAULT_PIPELINE;
        }

        @Override
        public Topology topology() {
            return getTopology();
        }

        @Override
        public KafkaStreams start(UnaryOperator<KafkaClientSupplier> decorate) {
            TributaryStreamsFactoryBean.super.setClientSupplier(decorate.apply(clients));
            try {
                TributaryStreamsFactoryBean.super.start();
                return requireNonNull(getKafkaStreams());
            } catch (RuntimeException ex) {
                KafkaStreams failed = getKafkaStreams(); // Spring Kafka leaves it open, with the state directory locked
                if (failed != null) {
                    failed.close(DEFAULT_CLOSE_TIMEOUT);
                }
                throw ex;
            }
        }

        @Override
        public boolean stop(Duration timeLeft) {
            TributaryStreamsFactoryBean.super.setCloseTimeout((int) Math.min(closeSeconds, timeLeft.toSeconds() + 1));
            KafkaStreams streams = getKafkaStreams();
            TributaryStreamsFactoryBean.super.stop();
            return streams != null && streams.state() == KafkaStreams.State.NOT_RUNNING;
        }
    }
}
