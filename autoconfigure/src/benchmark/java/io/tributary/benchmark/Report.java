package io.tributary.benchmark;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.DoublePredicate;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.stream.Collectors;

/** Writes the tables of {@code docs/performance.md} and its chart, if every figure has been measured. */
record Report(Samples samples) {

    private static final Path PAGE = Path.of("..", "docs", "performance.md");
    private static final String NONE = "not measured";

    private static final List<Row> JOINS = List.of(
            new Row("Byte copy (the ceiling)", "join.copy"),
            new Row("Decode and encode, no join", "join.no-join"),
            new Row("Tributary", "join.tributary"),
            new Row("Tributary, exactly-once with waitFor", "join.waiting"),
            new Row("Hand-tuned native join", "join.tuned"),
            new Row("Tributary, tables ten times the cache", "join.small-cache"),
            new Row("Spring Kafka by hand", "join.by-hand"),
            new Row("Spring Kafka by hand, exactly-once", "join.by-hand-eos"),
            new Row("Spring Cloud Stream", "join.cloud-stream"));

    private static final List<Row> COMMANDS = List.of(
            new Row("`ReplyingKafkaTemplate` to a listener", "command.listener"),
            new Row("the same with `linger.ms=0`", "command.listener-eager"),
            new Row("`ReplyingKafkaTemplate` to a Streams responder", "command.streams"),
            new Row("Tributary, at-least-once", "command.at-least-once"),
            new Row("Tributary, exactly-once", "command.exactly-once"));

    void write() throws IOException {
        String text = throughput() + commands() + others();
        System.out.println(text);
        if (!text.contains(NONE)) {
            Files.writeString(
                    PAGE,
                    Files.readString(PAGE)
                            .replaceFirst(
                                    "(?s)(<!-- figures -->\n).*(<!-- end -->)",
                                    "$1" + Matcher.quoteReplacement(text) + "$2"));
            Files.writeString(PAGE.resolveSibling("performance.svg"), chart());
        }
    }

    private String throughput() {
        return "\n| Throughput, against | Tributary, records/s | The other | Ratio | Rounds | Target |\n|---|--:|--:|--:|--:|---|\n"
                + atLeast("Spring Kafka by hand", "join.tributary", "join.by-hand", 2.5)
                + atLeast("Spring Cloud Stream", "join.tributary", "join.cloud-stream", 2.5)
                + atLeast("a hand-tuned native join", "join.tributary", "join.tuned", 1.4)
                + atLeast("the same decode and encode with no join", "join.tributary", "join.no-join", 0.85)
                + atLeast("a byte copy", "join.tributary", "join.copy", 0)
                + atLeast("by hand, with tables ten times the cache", "join.small-cache", "join.by-hand", 1.0)
                + atLeast("by hand, exactly-once, with `waitFor` set", "join.waiting", "join.by-hand-eos", 2.0)
                + atLeast("itself, with 100,000 records parked", "join.parked", "join.waiting", 0.8)
                + atLeast("by hand, on the flights", "flights.tributary", "flights.by-hand", 0)
                + atLeast(
                        "Parallel Consumer, 200 calls of 50 ms at a time", "calls.tributary-50", "calls.parallel-50", 1)
                + atLeast("the same with calls of 1 ms", "calls.tributary-1", "calls.parallel-1", 1)
                + atLeast("a hand-written aggregate, exactly-once", "aggregate.tributary", "aggregate.by-hand", 0.9);
    }

    private String commands() {
        return "\n| Round trip | p50, ms | p99, ms | Calls/s, 256 in flight | Idle, % of a core |\n|---|--:|--:|--:|--:|\n"
                + COMMANDS.stream()
                        .map(row -> line(
                                row.label(),
                                median(row.name() + ".p50", 1),
                                median(row.name() + ".p99", 1),
                                median(row.name() + ".throughput", 0),
                                median(row.name() + ".idle", 1)))
                        .collect(Collectors.joining())
                + line(
                        "the same, while joining a backlog at " + median("command.backlog.joins", 0) + " records/s",
                        median("command.backlog.p50", 1),
                        median("command.backlog.p99", 1),
                        "",
                        "")
                + line(
                        "the same, beside the backlog of a concurrent step",
                        median("calls.beside.p50", 1),
                        median("calls.beside.p99", 1),
                        "",
                        "")
                + "\n| Time, against | Ratio | Rounds | Target |\n|---|--:|--:|---|\n"
                + atMost(
                        "at-least-once p50, against the listener with `linger.ms=0`",
                        "command.at-least-once.p50",
                        "command.listener-eager.p50",
                        1.5)
                + atMost(
                        "exactly-once p50, against the listener",
                        "command.exactly-once.p50",
                        "command.listener.p50",
                        2.0)
                + atMost(
                        "exactly-once p50, against the Streams responder",
                        "command.exactly-once.p50",
                        "command.streams.p50",
                        0.2)
                + atMost("loading 5 million rows, against by hand", "load.tributary.start", "load.by-hand.start", 1.1)
                + atMost("loading 5 million rows, against 500,000", "load.tributary.start", "load.tenth.start", 11);
    }

    private String others() {
        return "\n| | Tributary | By hand |\n|---|--:|--:|\n"
                + line("Loading 5 million rows, s", median("load.tributary.start", 1), median("load.by-hand.start", 1))
                + line(
                        "Peak resident size after joining to them, MB",
                        median("load.tributary.resident", 0),
                        median("load.by-hand.resident", 0))
                + line("From a late row to its result, p50, ms", median("late-row.p50", 0), "")
                + line("The same, the slowest of all, ms", figure(samples.of("late-row.max"), 100, 0), "")
                + "\n";
    }

    private String atLeast(String label, String ours, String theirs, double target) {
        double[] ratios = samples.ratios(ours, theirs);
        return line(
                label,
                median(ours, 0),
                median(theirs, 0),
                range(ratios),
                target == 0 ? "" : verdict("≥ " + target, ratios, ratio -> ratio >= target));
    }

    private String atMost(String label, String ours, String theirs, double target) {
        double[] ratios = samples.ratios(ours, theirs);
        return line(label, range(ratios), verdict("≤ " + target, ratios, ratio -> ratio <= target));
    }

    private static String verdict(String target, double[] ratios, DoublePredicate met) {
        return ratios.length == 0
                ? target
                : target + (met.test(Samples.percentile(ratios, 50)) ? ", met" : ", **missed**");
    }

    /** Two cells: the median with the range, and the number of rounds. */
    private static String range(double[] ratios) {
        return figure(ratios, 50, 2) + " (" + figure(ratios, 1, 2) + "–" + figure(ratios, 100, 2) + ") | "
                + ratios.length;
    }

    private String median(String name, int decimals) {
        return figure(samples.of(name), 50, decimals);
    }

    private static String figure(double[] values, int percent, int decimals) {
        return values.length == 0
                ? NONE
                : String.format(
                        Locale.ROOT,
                        "%,." + decimals + "f",
                        new BigDecimal(Samples.percentile(values, percent), new MathContext(3)));
    }

    private static String line(String... cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }

    private String chart() {
        ToDoubleFunction<Row> rate = row -> Samples.percentile(samples.of(row.name()), 50);
        List<Row> rows = JOINS.stream()
                .sorted(Comparator.comparingDouble(rate).reversed())
                .toList();
        StringBuilder svg = new StringBuilder("""
                <svg xmlns="http://www.w3.org/2000/svg" width="760" height="%d" font-family="sans-serif" font-size="13">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="10" y="20" font-weight="bold">Two joins, records a second (median)</text>
                """.formatted(44 + 26 * rows.size()));
        for (int index = 0; index < rows.size(); index++) {
            Row row = rows.get(index);
            long width = Math.round(400 * rate.applyAsDouble(row) / rate.applyAsDouble(rows.get(0)));
            int y = 34 + 26 * index;
            svg.append(
                    "<text x=\"270\" y=\"%d\" text-anchor=\"end\">%s</text><rect x=\"280\" y=\"%d\" width=\"%d\" height=\"20\" fill=\"%s\"/><text x=\"%d\" y=\"%d\">%s</text>\n"
                            .formatted(
                                    y + 15,
                                    row.label(),
                                    y,
                                    width,
                                    row.label().startsWith("Tributary") ? "#1f6fb2" : "#a9b1ba",
                                    286 + width,
                                    y + 15,
                                    median(row.name(), 0)));
        }
        return svg + "</svg>\n";
    }

    private record Row(String label, String name) {}
}
