package io.tributary.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.internal.lifecycle.Deadline;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import io.tributary.testing.Waits;
import java.io.File;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.KeyValue;
import org.awaitility.core.ConditionFactory;
import org.springframework.util.FileSystemUtils;
import org.springframework.util.StringUtils;
import tools.jackson.databind.json.JsonMapper;

/** Starts contenders and watches their output from outside. */
record Arena(Kafka kafka, Samples samples) {

    static final int PARTITIONS = 4;
    private static final Duration WARM_UP = Duration.ofSeconds(25);
    private static final int SPARE = 300_000;
    private static final int ROUNDS = Integer.getInteger("benchmark.rounds", 5);
    private static final Pattern ONLY = Pattern.compile(System.getProperty("benchmark.only", ".*"));

    /** Runs the chosen entries in turn, round after round. Data is prepared only if there are any. */
    void rounds(List<Entry> entries, Runnable prepare, Consumer<Entry> run) {
        List<Entry> chosen = entries.stream()
                .filter(entry -> ONLY.matcher(entry.name()).matches())
                .toList();
        if (!chosen.isEmpty()) {
            prepare.run();
            IntStream.range(0, ROUNDS).forEach(round -> chosen.forEach(run));
        }
    }

    /** Runs the entry as a new application, whose id is also the name of its output topic. */
    void with(Entry entry, BiConsumer<Jvm, String> watch) {
        String id = Kafka.unique("run");
        kafka.create(PARTITIONS, id, id + "-commands", id + "-replies");
        with(id, state -> start(entry, id, state), jvm -> {
            watch.accept(jvm, id);
            jvm.output()
                    .lines()
                    .filter(line -> line.startsWith("RESULT "))
                    .map(line -> line.split(" ", -1))
                    .forEach(result -> samples.add(entry.name() + "." + result[1], Double.parseDouble(result[2])));
        });
    }

    Jvm start(Entry entry, String id, Path state) {
        List<String> arguments = new ArrayList<>(List.of(entry.beans().getName()));
        Set<String> named = new HashSet<>();
        Stream.concat(
                        entry.settings().stream(),
                        Stream.of(
                                "out=" + id,
                                "spring.application.name=" + id,
                                "spring.main.web-application-type=none",
                                "spring.kafka.bootstrap-servers=" + kafka.address(),
                                "spring.kafka.streams.state-dir=" + state))
                .filter(setting -> named.add(setting.split("=", 2)[0]))
                .forEach(setting -> arguments.add("--" + setting));
        boolean cloud = entry.beans() == JoinContenders.CloudStream.class;
        // Parallel Consumer does not run on Kafka 4's clients.
        boolean needsOldClients = entry.beans() == CallRuns.Parallel.class;
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(jar -> !jar.matches(".*(brave|micrometer-tracing).*"))
                .map(part -> entry.name().endsWith(SecondRelease.SUFFIX)
                                && Path.of(part).endsWith(Path.of("benchmark", "classes"))
                        ? SecondRelease.classes()
                        : part)
                .filter(jar -> !needsOldClients || !jar.matches(".*(spring-kafka|boot-kafka|kafka-streams).*"))
                .map(jar -> needsOldClients && jar.contains("kafka-clients")
                        ? Path.of("target", "benchmark", "kafka-clients.jar").toString()
                        : jar)
                .filter(jar -> cloud || !jar.matches(".*spring-(cloud|integration|boot-integration).*"))
                .collect(Collectors.joining(File.pathSeparator));
        List<String> options = new ArrayList<>(List.of("-Xmx"
                + entry.settings().stream()
                        .filter(setting -> setting.startsWith("heap="))
                        .map(setting -> setting.substring("heap=".length()))
                        .findFirst()
                        .orElse("512m")));
        options.addAll(List.of(StringUtils.tokenizeToStringArray(System.getProperty("benchmark.jvm", ""), " ")));
        if (entry.name().startsWith(AllocationRuns.PREFIX)) {
            options.add("-XX:TieredStopAtLevel=1");
        }
        return new Jvm(entry.name(), classPath, options, Contender.class.getName(), arguments);
    }

    /** Starts a process with a folder for its state, and afterwards removes that and the topics that begin with the id. */
    void with(String id, Function<Path, Jvm> start, Consumer<Jvm> watch) {
        Path state = Scratch.directory();
        try (Jvm jvm = start.apply(state)) {
            watch.accept(jvm);
            jvm.stop();
        }
        kafka.cluster()
                .await(kafka.cluster()
                        .admin()
                        .deleteTopics(kafka.topics().stream()
                                .filter(topic -> topic.matches(id + "\\b.*"))
                                .toList())
                        .all());
        FileSystemUtils.deleteRecursively(state.toFile());
    }

    /** Runs an entry that measures itself. */
    void withResultsOf(Entry entry) {
        with(entry, (jvm, out) -> whileWell(jvm).until(() -> jvm.output().contains("Contender is done")));
    }

    /** Records a second between the moments at which the topic reaches the two sizes. */
    double rate(Jvm jvm, String topic, long from, long to) {
        long first = awaitSize(jvm, topic, from);
        long start = System.nanoTime();
        mark(jvm, "");
        long last = awaitSize(jvm, topic, to);
        double rate = (last - first) * 1e9 / (System.nanoTime() - start);
        mark(jvm, Long.toString(last - first));
        jvm.awaitOutput("RESULT allocated");
        return rate;
    }

    private static void mark(Jvm jvm, String line) {
        PrintStream marks = new PrintStream(jvm.process().getOutputStream(), true, UTF_8);
        marks.println(line);
    }

    /**
     * The rate of that many records after a warm-up. The warm-up is a time, since the JIT compiler needs as long for a
     * fast contender as for a slow one, and ends early only if too few of the input's records would be left.
     */
    double steadyRate(Jvm jvm, String topic, long measured, long input) {
        awaitSize(jvm, topic, 1);
        Deadline warm = Deadline.after(WARM_UP);
        long from = awaitSize(jvm, topic, size -> warm.hasPassed() || size >= input - measured - SPARE);
        return rate(jvm, topic, from, from + measured);
    }

    long awaitSize(Jvm jvm, String topic, long size) {
        return awaitSize(jvm, topic, reached -> reached >= size);
    }

    private long awaitSize(Jvm jvm, String topic, Predicate<Long> enough) {
        TopicDescription description = kafka.cluster().describe(List.of(topic)).get(topic);
        return whileWell(jvm)
                .until(
                        () -> kafka.cluster().endOffsets(description).values().stream()
                                .mapToLong(Long::longValue)
                                .sum(),
                        enough);
    }

    static ConditionFactory whileWell(Jvm jvm) {
        return Waits.patiently()
                .atMost(Duration.ofMinutes(10))
                .failFast(
                        "The contender has failed; see target/processes",
                        () -> !jvm.process().isAlive() || jvm.output().contains(" ERROR "));
    }

    /** A checksum of keys and values in any order, once the topic holds exactly that many records. */
    long checksum(String topic, long count) {
        long[] found = new long[2];
        Waits.patiently().until(() -> {
            Arrays.fill(found, 0);
            kafka.scan(topic, record -> {
                found[0]++;
                found[1] += crc(record.key(), record.value());
            });
            return found[0] >= count;
        });
        assertThat(found[0]).as("records written").isEqualTo(count);
        return found[1];
    }

    /** Checks all that the topic holds, record by record, against each partition's checksums in order. */
    void requireStartOf(List<int[]> expected, String topic) {
        int[] read = new int[PARTITIONS];
        kafka.scan(topic, record -> {
            if ((int) crc(record.key(), record.value())
                    != expected.get(record.partition())[read[record.partition()]++]) {
                throw new AssertionError("Wrong, or out of place: " + Message.of(record));
            }
        });
    }

    /** The checksums of these records, as each partition would hold them. */
    static List<int[]> checksums(int count, IntFunction<KeyValue<String, Object>> record) {
        List<IntStream.Builder> partitions =
                Stream.generate(IntStream::builder).limit(PARTITIONS).toList();
        IntStream.range(0, count).mapToObj(record).forEach(one -> {
            byte[] key = one.key.getBytes(UTF_8);
            partitions.get(Utils.toPositive(Utils.murmur2(key)) % PARTITIONS).add((int)
                    crc(key, JsonMapper.shared().writeValueAsBytes(one.value)));
        });
        return partitions.stream().map(partition -> partition.build().toArray()).toList();
    }

    private static long crc(byte[] key, byte[] value) {
        CRC32C crc = new CRC32C();
        crc.update(key);
        crc.update(value);
        return crc.getValue();
    }

    /** Fills a topic, unless an earlier part of the benchmark has. */
    void fill(String topic, int count, IntFunction<KeyValue<String, Object>> record) {
        fill(topic, Map.of(), count, record);
    }

    void fill(String topic, Map<String, String> config, int count, IntFunction<KeyValue<String, Object>> record) {
        if (!kafka.topics().contains(topic)) {
            kafka.cluster().create(List.of(new NewTopic(topic, PARTITIONS, (short) 1).configs(config)));
            kafka.sendAll(IntStream.range(0, count)
                    .mapToObj(record)
                    .map(one ->
                            Message.record(topic, one.key, JsonMapper.shared().writeValueAsString(one.value))));
        }
    }

    /** A contender: its beans and its settings. */
    record Entry(String name, Class<?> beans, List<String> settings) {

        static final String EXACTLY_ONCE = "spring.kafka.streams.properties.processing.guarantee=exactly_once_v2";

        static Entry ours(String name, Class<?> beans, String... settings) {
            return new Entry(name, beans, List.of(settings));
        }

        static Entry peer(String name, Class<?> beans, String... settings) {
            return new Entry(
                    name,
                    beans,
                    Stream.concat(Stream.of(settings), Stream.of("tributary.enabled=false"))
                            .toList());
        }
    }
}
