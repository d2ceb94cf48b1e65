package io.tributary.streams.internal.deploy;

import io.tributary.internal.Text;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.plan.internal.StepDeclaration;
import io.tributary.plan.internal.config.ConfiguredStreams;
import io.tributary.plan.internal.config.PipelineConfigs;
import io.tributary.topology.internal.StepNode;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The plan as a stable text. It has nothing that depends on the broker, the instance or the order of beans. */
public final class PlanText {
    private PlanText() {}

    public static String of(List<StepNode> nodes, PipelineConfigs configs) {
        StringBuilder text = new StringBuilder();
        for (ConfiguredStreams pipeline : configs.all()) {
            text.append("pipeline ")
                    .append(pipeline.groupId())
                    .append(pipeline.isExactlyOnce() ? ", exactly once\n" : ", at least once\n");
            nodes.stream()
                    .filter(node -> node.planned().pipeline().equals(pipeline.pipeline()))
                    .sorted(Comparator.comparing(node -> node.spec().id()))
                    .forEach(node -> text.append("  ")
                            .append(node.spec())
                            .append('\n')
                            .append(facts(node)
                                    .map(fact -> "    " + fact + "\n")
                                    .collect(Collectors.joining())));
        }
        return text.toString();
    }

    private static Stream<String> facts(StepNode node) {
        StepDeclaration step = node.planned().step();
        return Stream.of(
                        Stream.of(
                                step.spec().after() != null
                                        ? "after " + step.spec().after()
                                        : step.isFedByDsl()
                                                ? "from hand-written DSL"
                                                : "from "
                                                        + String.join(
                                                                ", ",
                                                                step.spec().sources())),
                        step.tables().stream().map(table -> "table " + table.topic()),
                        step.resultTopics().sorted().map(topic -> "to " + topic),
                        step.topics().stream()
                                .filter(use -> use.role() == TopicUse.Role.COMMANDS
                                        && !step.spec().sources().contains(use.topic()))
                                .map(use -> "sends to " + use.topic())
                                .sorted(),
                        node.state().byTopic().keySet().stream().map(topic -> "state " + topic),
                        Stream.ofNullable(node.flow().kind()).map(kind -> "takes " + Text.dashed(kind.name())),
                        Stream.of("follows its lookups")
                                .filter(fact -> step.spec().follows()),
                        Stream.of("takes deletes")
                                .filter(fact -> node.followers().takeDeletes()))
                .flatMap(facts -> facts);
    }
}
