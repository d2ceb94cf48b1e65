package io.tributary.testing;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tributary.autoconfigure.TributaryAutoConfiguration;
import io.tributary.autoconfigure.TributaryCommandAutoConfiguration;
import io.tributary.autoconfigure.TributaryStreamsAutoConfiguration;
import io.tributary.runtime.internal.StepStats;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.topology.internal.StepWiring;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.streams.KafkaStreams;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;

/** A Boot application under test. Its topics are written {@code ${app}-orders}, so that tests can share a broker. */
public final class App implements AutoCloseable {

    private final String id;
    private final List<Class<?>> sources = new ArrayList<>(List.of(AutoConfigured.class));
    private final Map<String, Object> properties = new HashMap<>();
    private final List<ApplicationContextInitializer<GenericApplicationContext>> initializers = new ArrayList<>();
    private volatile ConfigurableApplicationContext context;

    private App(String id, Class<?>... beans) {
        this.id = id;
        sources.addAll(List.of(beans));
        with("app=" + id, "spring.application.name=" + id, "spring.kafka.streams.state-dir=" + Scratch.directory());
        with(
                "spring.main.web-application-type=none",
                "spring.main.banner-mode=off",
                "spring.main.register-shutdown-hook=false");
    }

    /** An application that never starts Streams, named {@code app}. Its broker address is a port that nobody has. */
    public static App offline(Class<?>... beans) {
        return offline("app", beans);
    }

    public static App offline(String id, Class<?>... beans) {
        return new App(id, beans)
                .with(
                        "spring.kafka.streams.auto-startup=false",
                        "tributary.startup-timeout=20ms",
                        "spring.kafka.bootstrap-servers=127.0.0.1:" + Broker.freePort());
    }

    public static App on(Kafka kafka, Class<?>... beans) {
        return on(kafka, Kafka.unique("app"), beans);
    }

    public static App on(Kafka kafka, String id, Class<?>... beans) {
        return new App(id, beans)
                .with("spring.kafka.bootstrap-servers=" + kafka.address(), "tributary.create-topics=all")
                .streams("heartbeat.interval.ms=300");
    }

    public App with(String... settings) {
        Stream.of(settings)
                .map(setting -> setting.replace("${app}", id).split("=", 2))
                .forEach(pair -> properties.put(pair[0], pair[1]));
        return this;
    }

    public App streams(String... settings) {
        return with(Stream.of(settings)
                .map(setting -> "spring.kafka.streams.properties." + setting)
                .toArray(String[]::new));
    }

    public App guarantee(String guarantee) {
        return streams("processing.guarantee=" + guarantee);
    }

    public App adding(Class<?>... beans) {
        sources.addAll(List.of(beans));
        return this;
    }

    public App withBean(Object bean) {
        return initializing(created ->
                created.getBeanFactory().registerSingleton(bean.getClass().getName(), bean));
    }

    public App initializing(ApplicationContextInitializer<GenericApplicationContext> initializer) {
        initializers.add(initializer);
        return this;
    }

    /** Also with Actuator, Micrometer, tracing and the web server, which other tests leave out to start faster. */
    public App complete() {
        sources.set(0, FullyConfigured.class);
        return with(
                "spring.main.web-application-type=servlet",
                "server.address=127.0.0.1",
                "server.port=" + Broker.freePort());
    }

    /** Starts it, or starts it anew with the same state directory. */
    public App start() {
        SpringApplication application = new SpringApplication(sources.toArray(Class<?>[]::new));
        application.setDefaultProperties(properties);
        initializers.forEach(application::addInitializers);
        context = application.run();
        return this;
    }

    /** The description and remedy of the error that startup ends in. */
    public String failure() {
        Throwable thrown = catchThrowable(() -> start().close());
        assertThat(thrown).as("startup error").isNotNull();
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof FailureAnalyzedException mistake) {
                return mistake.analysis().getDescription() + "\n"
                        + mistake.analysis().getAction();
            }
        }
        throw new AssertionError("Startup failed without a remedy", thrown);
    }

    public String id() {
        return id;
    }

    public String property(String name) {
        return properties.get(name).toString();
    }

    public String topic(String suffix) {
        return id + "-" + suffix;
    }

    public String deadLetters() {
        return id + ".dead-letters";
    }

    public ConfigurableApplicationContext context() {
        return context;
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public StreamsBuilderFactoryBean factory() {
        return bean(StreamsBuilderFactoryBean.class);
    }

    public KafkaStreams.State state() {
        return factory().getKafkaStreams().state();
    }

    public App awaitRunning() {
        eventually(() -> assertThat(state()).isEqualTo(KafkaStreams.State.RUNNING));
        return this;
    }

    public App awaitCondition(StreamsStatus.Condition condition) {
        eventually(() -> assertThat(bean(StreamsStatus.class).condition()).isEqualTo(condition));
        return this;
    }

    public StepStats stats(String step) {
        return bean(StepWiring.class).nodes().stream()
                .filter(node -> node.spec().name().equals(step))
                .findFirst()
                .orElseThrow()
                .stats();
    }

    public HttpResponse<String> get(String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + property("server.port") + path))
                .timeout(Duration.ofSeconds(60))
                .build();
        return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    }

    /** Starts it, with its topology in a test driver. */
    public Driver drive() {
        return new Driver(start());
    }

    @Override
    public void close() {
        if (context != null) {
            context.close();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ImportAutoConfiguration({
        TributaryAutoConfiguration.class,
        TributaryStreamsAutoConfiguration.class,
        TributaryCommandAutoConfiguration.class,
        KafkaAutoConfiguration.class,
        JacksonAutoConfiguration.class,
        ApplicationAvailabilityAutoConfiguration.class
    })
    static class AutoConfigured {}

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class FullyConfigured {}

    /** Adds settings under {@code tributary.functions.step}. */
    public App step(String... settings) {
        return with(Stream.of(settings)
                .map(setting -> "tributary.functions.step." + setting)
                .toArray(String[]::new));
    }

    /** The statuses of liveness and readiness. */
    public List<Integer> probes() throws IOException, InterruptedException {
        return List.of(
                get("/actuator/health/liveness").statusCode(),
                get("/actuator/health/readiness").statusCode());
    }
}
