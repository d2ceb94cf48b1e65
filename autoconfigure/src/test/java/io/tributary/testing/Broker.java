package io.tributary.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/** A real single-node broker on loopback, in this process. It keeps its ports and data across a restart. */
public final class Broker implements AutoCloseable {

    private static final String OWN_JARS = System.getProperty("java.class.path");

    private static final int FIRST_PORT = 10_000;
    private static final int PORTS = 22_000;

    /** Processes that run side by side start far apart. */
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger((int) (ProcessHandle.current().pid() * 997 % PORTS));

    private final String classPath;
    private final Properties config = new Properties();
    private final int port = freePort();
    private kafka.server.KafkaRaftServer server;

    /** Formats the storage, but does not start. Settings are {@code key=value}; {@code %d} stands for the ports. */
    public Broker(String... settings) {
        this(Uuid.randomUuid(), freePort(), OWN_JARS, settings);
    }

    /** One that runs from other jars, with {@link #fork}. */
    public static Broker fromJars(String classPath) {
        return new Broker(Uuid.randomUuid(), freePort(), classPath, new String[0]);
    }

    private Broker(Uuid cluster, int controller, String classPath, String[] settings) {
        this.classPath = classPath;
        Path directory = Scratch.directory();
        Stream.concat(
                        Stream.of(
                                "process.roles=broker,controller",
                                "node.id=1",
                                "controller.quorum.voters=1@127.0.0.1:%2$d",
                                "controller.listener.names=CONTROLLER",
                                "listeners=CLIENT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d",
                                "inter.broker.listener.name=CLIENT",
                                "listener.security.protocol.map=CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT",
                                "log.dirs=" + directory.resolve("data"),
                                "auto.create.topics.enable=false",
                                "num.partitions=2",
                                "offsets.topic.replication.factor=1",
                                "offsets.topic.num.partitions=2",
                                "transaction.state.log.replication.factor=1",
                                "transaction.state.log.min.isr=1",
                                "transaction.state.log.num.partitions=2",
                                "transaction.abort.timed.out.transaction.cleanup.interval.ms=1000",
                                "group.initial.rebalance.delay.ms=0",
                                "group.min.session.timeout.ms=1000",
                                "log.cleaner.dedupe.buffer.size=8388608",
                                "log.index.size.max.bytes=1048576"),
                        Stream.of(settings))
                .map(setting -> setting.formatted(port, controller).split("=", 2))
                .forEach(pair -> config.put(pair[0], pair[1]));
        try (Writer out = Files.newBufferedWriter(configFile())) {
            config.store(out, null);
        } catch (IOException ex) {
            throw new UncheckedIOException(ex);
        }
        String[] format = {
            "format", "-t", cluster.toString(), "-c", configFile().toString()
        };
        assertThat(
                        classPath.equals(OWN_JARS)
                                ? kafka.tools.StorageTool.execute(
                                        format, new PrintStream(OutputStream.nullOutputStream()))
                                : new Jvm("format", classPath, List.of(), "kafka.tools.StorageTool", List.of(format))
                                        .process()
                                        .onExit()
                                        .join()
                                        .exitValue())
                .isZero();
    }

    /** The nodes of one cluster, each a broker and a controller. Every topic has a replica on each, and needs two to be written. */
    public static List<Broker> cluster(int size, String... settings) {
        List<Integer> controllers =
                Stream.generate(Broker::freePort).limit(size).toList();
        String voters = IntStream.range(0, size)
                .mapToObj(node -> (node + 1) + "@127.0.0.1:" + controllers.get(node))
                .collect(Collectors.joining(","));
        Uuid id = Uuid.randomUuid();
        return IntStream.range(0, size)
                .mapToObj(node -> new Broker(
                        id,
                        controllers.get(node),
                        OWN_JARS,
                        Stream.concat(
                                        Stream.of(settings),
                                        Stream.of(
                                                "node.id=" + (node + 1),
                                                "controller.quorum.voters=" + voters,
                                                "default.replication.factor=" + size,
                                                "offsets.topic.replication.factor=" + size,
                                                "transaction.state.log.replication.factor=" + size,
                                                "min.insync.replicas=" + Math.min(2, size),
                                                "transaction.state.log.min.isr=" + Math.min(2, size),
                                                "replica.lag.time.max.ms=8000"))
                                .toArray(String[]::new)))
                .toList();
    }

    public Broker start() {
        server = new kafka.server.KafkaRaftServer(
                kafka.server.KafkaConfig.fromProps(config, false), org.apache.kafka.common.utils.Time.SYSTEM);
        server.startup();
        return this;
    }

    /** Starts the broker as a process of its own instead. */
    public Jvm fork(String... options) {
        return new Jvm(
                "broker",
                classPath,
                Stream.concat(Stream.of("-Xmx1g"), Stream.of(options)).toList(),
                "kafka.Kafka",
                List.of(configFile().toString()));
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    @Override
    public void close() {
        if (server != null) {
            server.shutdown();
            server.awaitShutdown();
            server = null;
        }
    }

    /** It is below the ports that the system gives to connections, one of which could take it before it is used. */
    public static int freePort() {
        while (true) {
            try (ServerSocket socket = new ServerSocket(
                    FIRST_PORT + NEXT_PORT.getAndIncrement() % PORTS, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (BindException taken) {
                // The next one may be free.
            } catch (IOException ex) {
                throw new UncheckedIOException(ex);
            }
        }
    }

    /** Where one partition's log is kept. */
    public Path logOf(String topic, int partition) {
        return Path.of(config.getProperty("log.dirs"), topic + "-" + partition);
    }

    private Path configFile() {
        return Path.of(config.getProperty("log.dirs")).resolveSibling("server.properties");
    }
}
