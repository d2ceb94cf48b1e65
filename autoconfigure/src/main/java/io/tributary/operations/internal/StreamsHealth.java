package io.tributary.operations.internal;

import io.tributary.internal.Text;
import io.tributary.runtime.internal.StepStats;
import io.tributary.serde.internal.format.TopicMemory;
import io.tributary.streams.internal.StreamsStatus;
import io.tributary.table.internal.Table;
import io.tributary.table.internal.Tables;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.StepWiring;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;

/** Tells why the probes say what they say, and which steps and tables sit out an outage or have a hot key or a held group, and which topics no longer match their database. None of that fails a probe. */
public record StreamsHealth(StreamsStatus status, StepWiring steps, Tables tables, TopicMemory topics)
        implements HealthIndicator {

    @Override
    public Health health() {
        StreamsStatus.Condition condition = status.condition();
        Status verdict = condition.isReady() ? Status.UP : condition.isAlive() ? Status.OUT_OF_SERVICE : Status.DOWN;
        Health.Builder health = Health.status(verdict).withDetail("condition", Text.dashed(condition.name()));
        if (!status.pipelines().isEmpty()) {
            health.withDetail("pipelines", status.pipelines());
        }
        String stranger = status.stranger();
        if (stranger != null) {
            health.withDetail("blockedBy", stranger);
        }
        String stall = status.stall();
        if (stall != null) {
            health.withDetail("stuck", stall);
        }
        Map<String, Object> outages = new TreeMap<>();
        Map<String, Object> hotKeys = new TreeMap<>();
        Map<String, Object> heldGroups = new TreeMap<>();
        for (StepNode step : steps.nodes()) {
            step.stats()
                    .hotKey()
                    .ifPresent(hot -> hotKeys.put(step.spec().name(), Map.of("key", hot.key(), "held", hot.held())));
            StepStats.HeldUp held = step.stats().heldGroups();
            if (held.count() > 0) {
                heldGroups.put(step.spec().name(), held);
            }
            Duration outage = step.stats().outage();
            if (!outage.isZero()) {
                outages.put(
                        step.spec().name(),
                        Map.of(
                                "seconds",
                                outage.toSeconds(),
                                "held",
                                step.stats().held().sum()));
            }
        }
        Map<String, String> wrong = topics.wrong();
        if (!wrong.isEmpty()) {
            health.withDetail("wrongUntilCapturedAnew", wrong);
        }
        List<String> behind =
                tables.all().stream().filter(Table::isBehind).map(Table::topic).toList();
        if (!behind.isEmpty()) {
            health.withDetail("tablesBehind", behind);
        }
        if (!heldGroups.isEmpty()) {
            health.withDetail("heldGroups", heldGroups);
        }
        if (!hotKeys.isEmpty()) {
            health.withDetail("hotKeys", hotKeys);
        }
        return (outages.isEmpty() ? health : health.withDetail("outages", outages)).build();
    }
}
