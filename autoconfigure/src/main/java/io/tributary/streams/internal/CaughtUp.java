package io.tributary.streams.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.kafka.internal.StreamsInternals;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.topology.internal.StepNode;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.TopologyDescription;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Finds out up to which time a processor has been given all records, on whichever instance they were read. What is due at a time
 * then waits for the records from before it, however long the backlog.
 */
public final class CaughtUp implements StreamsFeature {

    private static final Logger log = LoggerFactory.getLogger(CaughtUp.class);
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(100);

    private final List<Mark> marks = new CopyOnWriteArrayList<>();

    private @Nullable ThreadPoolTaskScheduler looks;
    private volatile boolean hasBroker;

    public Mark mark() {
        Mark mark = new Mark();
        marks.add(mark);
        return mark;
    }

    public boolean isUsed() {
        return !marks.isEmpty();
    }

    @Override
    public void verify(TopologyDescription topology) {
        List<TopologyDescription.Node> nodes = topology.subtopologies().stream()
                .flatMap(part -> part.nodes().stream())
                .toList();
        marks.forEach(mark -> mark.findSourcesOfDsl(nodes));
    }

    /** Adds the topics whose records can reach the node, each after those that lead to it. */
    private static void collect(
            TopologyDescription.Node node,
            List<TopologyDescription.Node> all,
            Set<String> visited,
            Set<String> topics) {
        if (visited.add(node.name())) {
            node.predecessors().forEach(before -> collect(before, all, visited, topics));
            if (node instanceof TopologyDescription.Source source && source.topicSet() != null) {
                all.stream()
                        .filter(writer -> writer instanceof TopologyDescription.Sink sink
                                && sink.topic() != null
                                && source.topicSet().contains(sink.topic()))
                        .forEach(writer -> collect(writer, all, visited, topics));
                topics.addAll(source.topicSet());
            }
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void beforeStart(StartContext start) {
        hasBroker = true;
        if (isUsed()) {
            ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
            scheduler.setThreadNamePrefix("tributary-caught-up-");
            scheduler.setDaemon(true);
            scheduler.initialize();
            marks.forEach(mark -> scheduler.scheduleWithFixedDelay(mark.new Search(start), BETWEEN_LOOKS));
            looks = scheduler;
        }
    }

    @Override
    public void afterStop() {
        if (looks != null) {
            looks.shutdown();
        }
        looks = null;
    }

    /** How far one processor's input has been read. */
    public final class Mark {
        private @Nullable StepNode processor;
        private final List<String> path = new CopyOnWriteArrayList<>();
        private final AtomicLong wanted = new AtomicLong(Long.MIN_VALUE);
        private volatile long reached = Long.MIN_VALUE;

        private Mark() {}

        /** Says whose input it is, while the topology is built. */
        public void follow(StepNode node) {
            processor = node;
            path.addAll(node.path());
        }

        /** When a record was written. Its timestamp may be wrong, but it has come after all that had been read, and before now. */
        public long written(long timestamp, long now) {
            return hasBroker ? Math.min(now, Math.max(timestamp, reached)) : now;
        }

        private void findSourcesOfDsl(List<TopologyDescription.Node> nodes) {
            StepNode node = requireNonNull(processor);
            Set<String> topics = new LinkedHashSet<>();
            nodes.stream()
                    .filter(one -> node.planned().sourceTopics().isEmpty()
                            && one.name().equals(node.planned().sourceTopic()))
                    .forEach(entry -> collect(entry, nodes, new HashSet<>(), topics));
            path.addAll(
                    0,
                    topics.stream()
                            .map(topic -> StreamsInternals.isInternalTopic(topic)
                                    ? node.pipeline().internalTopic(topic)
                                    : topic)
                            .toList());
        }

        /** The time before which all records have come. The broker is only asked while that is before a time that is due. */
        public long reached(long now, long due) {
            wanted.accumulateAndGet(due, Math::max);
            return hasBroker ? Math.min(now, reached) : now;
        }

        /** Notes where the first topic ends, waits until that has been read, and does the same with each later one. */
        private final class Search implements Runnable {
            private final StartContext start;
            private final ConfiguredStreams pipeline = requireNonNull(processor).pipeline();
            private final Deque<String> left = new ArrayDeque<>();
            /** Up to here there are only the markers of transactions, which a group does not always commit past. */
            private final Map<String, Map<Integer, Long>> passed = new HashMap<>();

            private @Nullable Map<Integer, Long> ends;
            private Map<Integer, Long> lastLook = Map.of();
            private long began;

            Search(StartContext start) {
                this.start = start;
            }

            @Override
            public void run() {
                try {
                    if (left.isEmpty() && wanted.get() > reached) {
                        began = System.currentTimeMillis();

                        left.addAll(path);
                    }
                    while (!left.isEmpty() && hasRead(left.element())) {
                        left.remove();
                        ends = null;
                        reached = left.isEmpty() ? began : reached;
                    }
                } catch (KafkaException ex) {
                    log.debug("The broker did not tell how far {} has been read", left, ex);
                }
            }

            private boolean hasRead(String topic) {
                Map<Integer, Long> wantedEnds = ends != null
                        ? ends
                        : start.cluster()
                                .endOffsets(requireNonNull(start.cluster()
                                        .describeCreated(List.of(topic))
                                        .get(topic)));
                ends = wantedEnds;
                Map<Integer, Long> read = passed.computeIfAbsent(topic, unused -> new HashMap<>());
                start.cluster().committed(pipeline.groupId(), false).forEach((partition, at) -> {
                    if (partition.topic().equals(topic)) {
                        read.merge(partition.partition(), at.offset(), Math::max);
                    }
                });
                Map<Integer, Long> known = pipeline.startsAtEnd() ? Map.copyOf(read) : wantedEnds;
                BooleanSupplier isDone = () -> wantedEnds.entrySet().stream()
                        .allMatch(end -> !known.containsKey(end.getKey())
                                || read.getOrDefault(end.getKey(), 0L) >= end.getValue());
                if (!isDone.getAsBoolean() && read.equals(lastLook) && !pipeline.startsAtEnd()) {
                    start.records()
                            .starts(topic)
                            .forEach((partition, offset) -> read.merge(partition, offset, Math::max));
                }
                if (!isDone.getAsBoolean() && read.equals(lastLook)) {
                    Map<Integer, Long> next = new HashMap<>(read);
                    start.records().scan(topic, next, record -> false);
                    next.keySet().retainAll(known.keySet());
                    read.putAll(next);
                }
                lastLook = Map.copyOf(read);
                return isDone.getAsBoolean();
            }
        }
    }
}
