package io.tributary.kafka.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyDescription;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.junit.jupiter.api.Test;

/** Each of these fails when Kafka changes what Tributary relies on. */
class StreamsInternalsTests {

    private final StreamsBuilder builder = new StreamsBuilder();

    @Test
    void aRepartitionIsEnteredThroughItsFilter() {
        builder.stream("in").repartition(Repartitioned.as("moved"));

        assertThat(builder.build().describe().subtopologies().stream()
                        .flatMap(part -> part.nodes().stream())
                        .filter(node -> node instanceof TopologyDescription.Source source
                                && source.topicSet().contains("in"))
                        .flatMap(source -> source.successors().stream()))
                .extracting(TopologyDescription.Node::name)
                .containsExactly(StreamsInternals.repartitionEntry("moved"));
    }

    @Test
    void aNameCanBeRead() {
        assertThat(StreamsInternals.nameOf(Named.as("mine"))).isEqualTo("mine");
    }

    @Test
    void aSecondSourceOfATopicIsRecognised() {
        builder.stream("twice");
        builder.globalTable("twice");

        Throwable refusal = catchThrowable(builder::build);

        assertThat(StreamsInternals.isSecondSource(refusal, "twice")).isTrue();
        assertThat(StreamsInternals.isSecondSource(refusal, "other")).isFalse();
    }

    @Test
    void aRunningClientHasTheDirectoryLayoutTopicPrefixAndSourceBytesThatAreExpected() throws IOException {
        Kafka kafka = Kafka.shared();
        String id = Kafka.unique("layout");
        Path state = Scratch.directory();
        kafka.create(1, id + "-in", id + "-global");
        CompletableFuture<String> raw = new CompletableFuture<>();
        builder.globalTable(id + "-global", Materialized.as("everywhere"));
        builder.<String, String>stream(id + "-in")
                .processValues(() -> new ContextualFixedKeyProcessor<String, String, String>() {
                    @Override
                    public void process(FixedKeyRecord<String, String> record) {
                        raw.complete(Message.text(
                                StreamsInternals.sourceRecord(context().recordMetadata())
                                        .sourceRawValue()));
                    }
                })
                .toTable(Materialized.as("kept"));
        Topology topology = builder.build();
        StateDirectory directory = new StateDirectory(state.resolve(id));
        try (KafkaStreams streams = new KafkaStreams(
                topology,
                new StreamsConfig(Map.of(
                        "application.id",
                        id,
                        "bootstrap.servers",
                        kafka.address(),
                        "state.dir",
                        state.toString(),
                        "default.key.serde",
                        Serdes.StringSerde.class,
                        "default.value.serde",
                        Serdes.StringSerde.class,
                        StreamsInternals.topicPrefixSetting(),
                        id + "-other")))) {
            streams.start();
            kafka.send(id + "-in", "k", "bytes");

            assertThat(raw).succeedsWithin(Duration.ofSeconds(90)).isEqualTo("bytes");
            assertThat(kafka.topics()).contains(id + "-other-kept-changelog");
            assertThat(directory.isLocked()).isTrue();
            assertThat(directory.globalStores().resolve("rocksdb/everywhere")).isDirectory();
        }
        assertThat(directory.isLocked()).isFalse();

        StreamsBuilder renumbered = new StreamsBuilder();
        Stream.of("a", "b", "kept").forEach(name -> renumbered.table(name, Materialized.as(name)));
        directory.renumber(renumbered.build().describe());
        assertThat(directory.root().resolve("2_0/rocksdb/kept")).isDirectory();
    }
}
