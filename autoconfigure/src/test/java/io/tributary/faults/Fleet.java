package io.tributary.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.Broker;
import io.tributary.testing.Jvm;
import io.tributary.testing.Scratch;
import io.tributary.testing.Waits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A broker process and the application's processes, and the faults that can be done to them. */
final class Fleet implements AutoCloseable {

    private static final Duration SESSION = Duration.ofSeconds(6);

    private final Broker broker = new Broker("num.partitions=4");
    private final List<String> settings;
    private final List<Instance> instances = new ArrayList<>();
    private Jvm brokerProcess = broker.fork();

    Fleet(List<String> settings) {
        this.settings = settings;
    }

    String address() {
        return broker.address();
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
        instances.get(index).jvm().signal("STOP");
        Waits.steadily(SESSION.multipliedBy(2), this::assertAlive);
        instances.get(index).jvm().signal("CONT");
    }

    void restartBroker() {
        brokerProcess.stop();
        brokerProcess = broker.fork();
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
        brokerProcess.close();
    }

    private Instance start(Path state) {
        List<String> arguments = Stream.concat(
                        settings.stream(),
                        Stream.of(
                                "spring.application.name=workload",
                                "app=workload",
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
                List.of("-Xmx512m", "-XX:TieredStopAtLevel=1"),
                Workload.class.getName(),
                arguments);
        jvm.awaitOutput("Workload started");
        return new Instance(jvm, state);
    }

    private record Instance(Jvm jvm, Path state) {}
}
