package io.tributary.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.context.ApplicationListener;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.util.FileSystemUtils;

/** Runs a real Kafka broker in this process, so that the sample needs nothing installed. A real service has none. */
final class LocalBroker implements ApplicationListener<ApplicationEnvironmentPreparedEvent> {

    private static final Logger log = LoggerFactory.getLogger(LocalBroker.class);
    private static final String SERVERS = "spring.kafka.bootstrap-servers";

    @Override
    public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
        ConfigurableEnvironment environment = event.getEnvironment();
        if (Binder.get(environment).bind(SERVERS, Bindable.listOf(String.class)).isBound()) {
            return;
        }
        if (environment.matchesProfiles("client")) {
            throw new FailureAnalyzedException(
                    "The client profile has no broker to talk to.",
                    "Set " + SERVERS + " to the address that the service printed.");
        }
        try {
            Path home = Files.createTempDirectory("tributary-sample");
            String address = "127.0.0.1:" + freePort();
            KafkaRaftServer broker = format(home, address);
            // These handlers run after the context has closed, so the broker outlives its clients.
            SpringApplication.getShutdownHandlers().add(() -> {
                broker.shutdown();
                broker.awaitShutdown();
                FileSystemUtils.deleteRecursively(home.toFile());
            });
            broker.startup();
            log.info("Started a Kafka broker on {}", address);
            environment
                    .getPropertySources()
                    .addLast(new MapPropertySource(
                            "localBroker",
                            Map.of(
                                    SERVERS,
                                    address,
                                    "spring.kafka.streams.state-dir",
                                    home.resolve("state").toString(),
                                    "server.tomcat.basedir",
                                    home.resolve("tomcat").toString(),
                                    "sample.demo-data",
                                    true)));
        } catch (IOException ex) {
            throw new UncheckedIOException(ex);
        }
    }

    private static KafkaRaftServer format(Path home, String address) throws IOException {
        Properties config = PropertiesLoaderUtils.loadAllProperties("local-broker.properties");
        String controller = "127.0.0.1:" + freePort();
        config.setProperty("listeners", "PLAINTEXT://" + address + ",CONTROLLER://" + controller);
        config.setProperty("controller.quorum.voters", "1@" + controller);
        config.setProperty("log.dirs", home.resolve("broker").toString());
        Path file = home.resolve("broker.properties");
        try (OutputStream out = Files.newOutputStream(file)) {
            config.store(out, null);
        }
        StorageTool.execute(
                new String[] {"format", "-t", Uuid.randomUuid().toString(), "-c", file.toString()},
                new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
        return new KafkaRaftServer(KafkaConfig.fromProps(config, false), Time.SYSTEM);
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
