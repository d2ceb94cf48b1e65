package io.tributary.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.internal.cluster.Cluster;
import io.tributary.testing.Broker;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import io.tributary.testing.Scratch;
import io.tributary.testing.Waits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ListTopicsOptions;

/** The processes of the brokers and of the application, and the faults that can be done to them. */
final class Fleet implements AutoCloseable {
    private static final Duration SESSION = Duration.ofSeconds(6);
    private static final String[] LEAN = {
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:-BytecodeVerificationRemote"
    };

    private final List<Broker> brokers;
    private final List<Jvm> brokerProcesses;
    private final List<Instance> instances = new ArrayList<>();
    private final Path signals = Scratch.directory();
    private List<String> settings;

    Fleet(int size, List<String> settings) {
        this.settings = settings;
        this.brokers = Broker.cluster(size, "num.partitions=3");
        this.brokerProcesses = new ArrayList<>(
                brokers.stream().map(broker -> broker.fork(LEAN)).toList());
    }

    String address() {
        return brokers.stream().map(Broker::address).collect(Collectors.joining(","));
    }

    void scaleOut() {
        instances.add(start(Scratch.directory()));
    }

    void scaleIn() {
        instances.remove(0).jvm().stop();
    }

    void kill(int index, boolean keepState) {
        Instance victim = instances.get(index);
        victim.jvm().close();
        instances.set(index, start(keepState ? victim.state() : Scratch.directory()));
    }

    void pausePastTheSession(int index) {
        pause(instances.get(index).jvm());
    }

    /** Adds the setting, or takes it away again, one instance after another. */
    void roll(String setting) {
        settings = settings.contains(setting)
                ? settings.stream().filter(other -> !other.equals(setting)).toList()
                : Stream.concat(settings.stream(), Stream.of(setting)).toList();
        for (int left = instances.size(); left > 0; left--) {
            scaleOut();
            scaleIn();
        }
    }

    void restartBroker(int node) {
        brokerProcesses.get(node - 1).stop();
        brokerProcesses.set(node - 1, brokers.get(node - 1).fork(LEAN));
    }

    void killBroker(int node) {
        brokerProcesses.get(node - 1).close();
        brokerProcesses.set(node - 1, brokers.get(node - 1).fork(LEAN));
    }

    void pauseBroker(int node) {
        pause(brokerProcesses.get(node - 1));
    }

    void failDependency(Duration outage) {
        Workload.signal(signals, Workload.DOWN_UNTIL, System.currentTimeMillis() + outage.toMillis());
    }

    void replay() {
        Workload.signal(signals, Workload.REPLAY_AT, System.currentTimeMillis());
    }

    /** Until every replica is in sync, one more lost broker would lose a majority. */
    void awaitWhole(Kafka kafka) {
        Cluster cluster = kafka.cluster().within(Duration.ofSeconds(5));
        Waits.patiently()
                .atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofSeconds(1))
                .ignoreExceptions()
                .until(() -> cluster.brokers().size() == brokers.size()
                        && cluster
                                .describe(cluster.await(cluster.admin()
                                        .listTopics(new ListTopicsOptions().listInternal(true))
                                        .names()))
                                .values()
                                .stream()
                                .flatMap(topic -> topic.partitions().stream())
                                .allMatch(partition -> partition.isr().size() == brokers.size()));
    }

    void assertAlive() {
        assertThat(instances).allSatisfy(instance -> {
            assertThat(instance.jvm().process().isAlive()).isTrue();
            assertThat(instance.jvm().output().lines().filter(line -> line.contains("Streams has died")))
                    .isEmpty();
        });
    }

    @Override
    public void close() {
        instances.forEach(instance -> instance.jvm().close());
        brokerProcesses.forEach(Jvm::close);
    }

    private void pause(Jvm process) {
        process.signal("STOP");
        try {
            Waits.steadily(
                    SESSION.multipliedBy(2),
                    () -> assertThat(process.process().isAlive()).isTrue());
        } finally {
            process.signal("CONT");
        }
    }

    private Instance start(Path state) {
        List<String> arguments = Stream.concat(
                        settings.stream(),
                        Stream.of(
                                "spring.application.name=workload",
                                "app=workload",
                                "signals=" + signals,
                                "spring.main.web-application-type=none",
                                "spring.kafka.bootstrap-servers=" + address(),
                                "spring.kafka.streams.state-dir=" + state,
                                "spring.kafka.streams.properties.session.timeout.ms=" + SESSION.toMillis(),
                                "spring.kafka.streams.properties.heartbeat.interval.ms=500"))
                .map(setting -> "--" + setting)
                .toList();
        Jvm jvm = new Jvm(
                "workload",
                System.getProperty("java.class.path"),
                Stream.concat(Stream.of("-Xmx512m"), Stream.of(LEAN)).toList(),
                Workload.class.getName(),
                arguments);
        jvm.awaitOutput("Workload started");
        return new Instance(jvm, state);
    }

    private record Instance(Jvm jvm, Path state) {}
}
