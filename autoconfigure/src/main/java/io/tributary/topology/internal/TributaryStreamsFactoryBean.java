package io.tributary.topology.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Mistake;
import io.tributary.internal.Settings;
import io.tributary.internal.Text;
import io.tributary.internal.TopicSettings;
import io.tributary.internal.TopicUse;
import java.util.List;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyDescription;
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

    private final StreamsLifecycle lifecycle;
    private final Settings settings;

    private final StreamsLifecycle.Engine engine = new SpringKafkaEngine();

    /** Applies the configurers as Spring Kafka does, and then adds Tributary's defaults. */
    public TributaryStreamsFactoryBean(
            @Qualifier(KafkaStreamsDefaultConfiguration.DEFAULT_STREAMS_CONFIG_BEAN_NAME)
                    KafkaStreamsConfiguration config,
            List<StreamsBuilderFactoryBeanConfigurer> configurers,
            StreamsRuntime runtime,
            StreamsLifecycle lifecycle,
            Settings settings) {
        super(config);
        this.lifecycle = lifecycle;
        this.settings = settings;

        configurers.forEach(configurer -> configurer.configure(this));
        StreamsDefaults defaults = new StreamsDefaults(requireNonNull(getStreamsConfiguration()));
        lifecycle.features().forEach(feature -> feature.configure(defaults));
        setStreamsConfiguration(defaults.properties());
        runtime.configure(defaults);
    }

    @Override
    public void afterSingletonsInstantiated() {
        StreamsBuilder builder = ThrowingSupplier.of(this::getObject).get();
        lifecycle.features().forEach(feature -> feature.assemble(builder));
        TopicRoles.check(lifecycle.topics());
        lifecycle.topics().forEach(use -> TopicSettings.of(settings, use.topic())); // makes their keys known
        try {
            super.afterSingletonsInstantiated();
        } catch (RuntimeException ex) {
            throw explain(ex);
        }
        lifecycle.features().forEach(feature -> feature.verify(engine.describe()));
    }

    @Override
    public void start() {
        TopologyDescription topology = engine.describe();
        if (!topology.subtopologies().isEmpty() || !topology.globalStores().isEmpty()) {
            lifecycle.start(engine);
        }
    }

    @Override
    public void stop() {
        lifecycle.stop(engine);
    }

    /** Also while Streams is being restarted, or Spring would not stop it. */
    @Override
    public boolean isRunning() {
        return lifecycle.isStarted();
    }

    private RuntimeException explain(RuntimeException failure) {
        String cause = Text.cause(failure);
        for (TopicUse use : lifecycle.topics()) {
            if (cause.contains("Topic " + use.topic() + " ") || cause.contains("[" + use.topic() + "]")) {
                return new Mistake(
                        "The topic '" + use.topic() + "' has two roles: " + use.user() + " uses it as " + use.role()
                                + ", and hand-written DSL reads it too.",
                        "In the DSL, get it from the "
                                + (use.role() == TopicUse.Role.TABLE
                                        ? "GlobalTables bean."
                                        : "Steps bean, with steps.source."),
                        failure);
            }
        }
        return failure;
    }

    private final class SpringKafkaEngine implements StreamsLifecycle.Engine {

        @Override
        public TopologyDescription describe() {
            return getTopology().describe();
        }

        @Override
        public KafkaStreams startStreams() {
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
        public boolean stopStreams() {
            KafkaStreams streams = getKafkaStreams();
            TributaryStreamsFactoryBean.super.stop();
            return streams != null && streams.state() == KafkaStreams.State.NOT_RUNNING;
        }
    }
}
