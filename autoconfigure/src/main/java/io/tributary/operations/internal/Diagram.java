package io.tributary.operations.internal;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.Counts;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.StepStats;
import io.tributary.table.internal.Table;
import io.tributary.topology.internal.StepNode;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** The steps and their topics as a Mermaid flowchart. */
final class Diagram {

    private final Map<String, String> ids = new HashMap<>();
    private final StringBuilder text = new StringBuilder("flowchart LR\n");

    Diagram(List<StepNode> steps, Collection<Table> tables) {
        for (Table table : tables) {
            node("topic " + table.topic(), "[(", ")]", table.topic(), table.rowCount() + " rows");
        }
        for (StepNode node : steps) {
            StepSpec spec = node.spec();
            Counts<StepStats.Event> events = node.stats().events();
            String counts = events.get(StepStats.Event.IN) + " in, " + events.get(StepStats.Event.OUT) + " out";
            String step = node("step " + spec.name(), "(", ")", spec.label() + " " + spec.name(), counts);
            if (spec.after() != null) {
                edge(requireNonNull(ids.get("step " + spec.after())), "-->", spec.valueType(), step);
            }
            for (TopicUse use :
                    node.planned().step().topics().stream().distinct().toList()) {
                String topic = node("topic " + use.topic(), "[", "]", use.topic());
                switch (use.role()) {
                    case SOURCE -> edge(topic, "-->", spec.valueType(), step);
                    case COMMANDS -> {
                        if (!spec.sources().contains(use.topic())) {
                            edge(step, "-.->", null, topic);
                        }
                    }
                    case TABLE -> edge(topic, "-.->", null, step);
                    default ->
                        edge(
                                step,
                                "-->",
                                use.role().isOwn() ? null : node.planned().resultType(),
                                topic);
                }
            }
        }
    }

    @Override
    public String toString() {
        return text.toString();
    }

    private String node(String key, String open, String close, String... lines) {
        return ids.computeIfAbsent(key, unused -> {
            String id = "n" + ids.size();
            text.append("  ")
                    .append(id)
                    .append(open)
                    .append(label(lines))
                    .append(close)
                    .append('\n');
            return id;
        });
    }

    private void edge(String from, String arrow, @Nullable ResolvableType type, String to) {
        String caption = type == null ? "" : "|" + label(type.toClass().getSimpleName()) + "|";
        text.append("  ")
                .append(from)
                .append(' ')
                .append(arrow)
                .append(caption)
                .append(' ')
                .append(to)
                .append('\n');
    }

    /** Anything that Mermaid could read as syntax or markup becomes a numeric entity. */
    private static String label(String... lines) {
        Pattern unsafe = Pattern.compile("[^a-zA-Z0-9 ,.-]");
        return Stream.of(lines)
                .map(line -> unsafe.matcher(line)
                        .replaceAll(found -> "#" + found.group().codePointAt(0) + ";"))
                .collect(Collectors.joining("<br>", "\"", "\""));
    }
}
