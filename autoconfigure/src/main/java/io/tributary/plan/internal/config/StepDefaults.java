package io.tributary.plan.internal.config;

import io.tributary.kafka.internal.FetchedRecords;
import io.tributary.plan.internal.Plan;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.StepDeclaration;
import io.tributary.plan.internal.StepSpec;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.streams.StreamsConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the processing guarantee that the steps need, and the settings that suit it. */
public record StepDefaults(Plan<?> plan, boolean replays) implements StreamsDefaultsCustomizer {

    private static final Logger log = LoggerFactory.getLogger(StepDefaults.class);
    private static final String PRODUCER = StreamsConfig.PRODUCER_PREFIX;

    @Override
    public void customize(StreamsDefaults defaults) {
        defaults.suggest(StreamsConfig.CONSUMER_PREFIX, ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        List<StepDeclaration> steps = plan.stepsIn(defaults.pipeline()).stream()
                .map(PlannedStep::step)
                .toList();
        if (steps.isEmpty()) {
            return;
        }
        List<String> risks = Stream.concat(
                        plan.stepsIn(defaults.pipeline()).stream()
                                .filter(step -> plan.atLeastOnceRisk(step) != null)
                                .map(step -> step.spec() + " " + plan.atLeastOnceRisk(step)),
                        Stream.of("a dead letter can be closed without its replay, or replayed twice")
                                .filter(risk -> replays))
                .toList();
        String chosen = defaults.get(StreamsConfig.PROCESSING_GUARANTEE_CONFIG);
        if (chosen != null) {
            // Users write exactly-once-v2 or capitals, as Boot allows elsewhere, but Kafka knows one spelling.
            defaults.properties()
                    .put(
                            StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                            chosen.toLowerCase(Locale.ROOT).replace('-', '_'));
        } else if (!risks.isEmpty()) {
            defaults.suggest("", StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        }

        Map<String, Integer> latency = new HashMap<>();
        steps.forEach(step -> step.latencySettings().forEach((key, value) -> latency.merge(key, value, Math::min)));
        steps.stream()
                .map(StepDeclaration::spec)
                .filter(spec -> spec.calls().holds() || spec.follows())
                .forEach(spec -> suitPausing(spec, defaults));
        if (defaults.isExactlyOnce()) {
            suitTransactions(steps, defaults);
            // Output is visible only after a commit, which sends all of it at once, so sending it sooner gains nothing.
            latency.remove(PRODUCER + ProducerConfig.LINGER_MS_CONFIG);
        } else if (!risks.isEmpty()) {
            log.warn("processing.guarantee is at_least_once, so in a crash: {}.", String.join("; ", risks));
        }
        latency.forEach((key, value) -> {
            String prefix = key.startsWith(PRODUCER)
                    ? PRODUCER
                    : key.startsWith(StreamsConfig.MAIN_CONSUMER_PREFIX) ? StreamsConfig.MAIN_CONSUMER_PREFIX : "";
            defaults.suggest(prefix, key.substring(prefix.length()), value);
        });
        suitThroughput(defaults);
        if (!replays && steps.stream().noneMatch(step -> step.spec().sources().size() > 1 || step.ownsSource())) {
            // No task has two topics whose order matters, and Streams' wait for an empty one costs time for each
            // record.
            WithoutDsl.suggest(
                    defaults, StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
        }
    }

    private static void suitPausing(StepSpec step, StreamsDefaults defaults) {
        if (defaults.usesStreamsProtocol()) {
            throw step.invalid(
                    "must be able to pause its source, which group.protocol=streams does not allow.",
                    "Remove that setting, or the step's concurrency, timeout, max-outage and follow.");
        }
        if (step.calls().isOffThread()) {
            // A partition that is resumed waits for the fetch of the other partitions to end.
            defaults.suggest(StreamsConfig.MAIN_CONSUMER_PREFIX, ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50);
        }
    }

    private static void suitThroughput(StreamsDefaults defaults) {
        defaults.suggest(PRODUCER, ProducerConfig.BATCH_SIZE_CONFIG, 131_072);
        defaults.suggest("", StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, NewKeyStores.class.getName());
        defaults.suggest(
                StreamsConfig.MAIN_CONSUMER_PREFIX,
                ConsumerConfig.FETCH_MAX_BYTES_CONFIG,
                FetchedRecords.RESPONSE_BYTES);

        // Kafka's fixed socket buffers are smaller than one fetch. With -1, the operating system sizes them.
        defaults.suggest(PRODUCER, ProducerConfig.SEND_BUFFER_CONFIG, -1);
        defaults.suggest(StreamsConfig.CONSUMER_PREFIX, ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
    }

    private void suitTransactions(List<StepDeclaration> all, StreamsDefaults defaults) {
        // Streams would otherwise wait 24 days for a send, and report RUNNING all the while.
        long oneRequest = defaults.number(PRODUCER, ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 30_000)
                + defaults.number(PRODUCER, ProducerConfig.LINGER_MS_CONFIG, 100);
        defaults.suggest(PRODUCER, ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, Math.max(120_000, oneRequest));

        List<StepDeclaration> steps =
                all.stream().filter(step -> !step.spec().calls().isOffThread()).toList();
        // Several records may be retried within one transaction.
        if (steps.stream().anyMatch(step -> step.spec().settings().retry().maxRetries() > 0)) {
            defaults.suggest(PRODUCER, ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 60_000);
        }
        Duration transaction =
                Duration.ofMillis(defaults.number(PRODUCER, ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 10_000));
        PacedCommits.suggest(defaults, transaction);
        for (StepDeclaration step : steps) {
            if (step.sleepsBeforeRetries() && step.spec().settings().retry().canPauseFor(transaction)) {
                throw step.spec()
                        .invalid(
                                "can pause between retries for longer than a transaction may last ("
                                        + transaction.toMillis() + " ms), so one bad record would be tried for ever.",
                                "Lower its retry.max-retries or retry.max-delay, or raise spring.kafka.streams.properties.transaction.timeout.ms.");
            }
        }
    }
}
