package io.tributary.benchmark;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the tables of {@code docs/performance.md} and its chart, with the figures that have been measured. */
record Report(Samples samples) {

    private static final Path PAGE = Path.of("..", "docs", "performance.md");
    private static final String NONE = "not measured";
    private static final int FEWEST_ROUNDS = 2;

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
            new Row("Tributary, exactly-once", "command.exactly-once"),
            new Row("Tributary, exactly-once with state", "command.stateful"));

    void write() throws IOException {
        String text = (throughput() + views() + commands() + others())
                .lines()
                .filter(row -> !row.contains(NONE))
                .collect(Collectors.joining("\n", "", "\n"));
        System.out.println(text);
        if (Boolean.getBoolean("benchmark.publish")) {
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
        return "\n| Records a second | Tributary | The other | Ratio | Rounds | CPU, µs | Bytes allocated |\n|---|--:|--:|--:|--:|--:|--:|\n"
                + compared("Two joins, against Spring Kafka by hand", "join.tributary", "join.by-hand")
                + compared("against Spring Cloud Stream", "join.tributary", "join.cloud-stream")
                + compared("against a hand-tuned native join", "join.tributary", "join.tuned")
                + compared("against the same decode and encode with no join", "join.tributary", "join.no-join")
                + compared("against a byte copy", "join.tributary", "join.copy")
                + compared("with tables ten times the cache, against by hand", "join.small-cache", "join.by-hand")
                + compared("the same, with two stream threads each", "join.small-cache-threads", "join.by-hand-threads")
                + compared("exactly-once with `waitFor`, against by hand", "join.waiting", "join.by-hand-eos")
                + compared("with 100,000 records held, against none", "join.held", "join.waiting")
                + compared("against the second release", "join.tributary", "join.release-2")
                + compared("Two joins on wide rows, against by hand", "wide.tributary", "wide.by-hand")
                + compared("against no join", "wide.tributary", "wide.no-join")
                + compared("against the second release", "wide.tributary", "wide.release-2")
                + compared("The same in snake case, against by hand", "snake.tributary", "snake.by-hand")
                + compared("against no join", "snake.tributary", "snake.no-join")
                + compared("against the second release", "snake.tributary", "snake.release-2")
                + compared(
                        "A Debezium source with schemas, against `JsonConverter`",
                        "debezium.tributary",
                        "debezium.by-hand")
                + compared(
                        "Exactly-once commands, against a plain listener",
                        "command.exactly-once.throughput",
                        "command.listener.throughput")
                + compared(
                        "against the second release", "command.exactly-once.throughput", "command.release-2.throughput")
                + compared(
                        "Commands with state, against a plain listener",
                        "command.stateful.throughput",
                        "command.listener.throughput")
                + compared("Four joins on the flights, against by hand", "flights.tributary", "flights.by-hand")
                + compared("against no join", "flights.tributary", "flights.no-join")
                + compared("against the second release", "flights.tributary", "flights.release-2")
                + lookup("by field", "lookup.field")
                + lookup("by prefix", "lookup.prefix")
                + lookup("as of a time", "lookup.as-of")
                + compared("A lookup by field in 5 million rows, against 500,000", "index.large", "index.tenth")
                + compared(
                        "200 calls of 50 ms at a time, against Parallel Consumer",
                        "calls.tributary-50",
                        "calls.parallel-50")
                + compared("the same with calls of 1 ms", "calls.tributary-1", "calls.parallel-1")
                + compared(
                        "A view's new rows, against `KTable` foreign-key joins",
                        "view.tributary.new",
                        "view.foreign-keys.new")
                + compared("its results rewritten by a rename", "view.tributary.rename", "view.foreign-keys.rename")
                + compared("An aggregate, against a hand-written one", "aggregate.tributary", "aggregate.by-hand")
                + compared("`window`, against Kafka's windowed aggregate", "window.tributary", "window.by-hand")
                + compared("`last`, against Kafka's sliding window", "last.tributary", "last.by-hand")
                + compared("`@Deduplicate`, against a window store by hand", "once.tributary", "once.by-hand")
                + compared(
                        "with ten million ids in a heap of 256 MB, against three million",
                        "ids.remembered",
                        "once.tributary")
                + compared("`max` of a million values in one group, against `sum`", "values.max", "values.sum");
    }

    private String views() {
        return "\n| A view of three joins | New rows a second | Rewritten a second | Internal bytes a row |\n|---|--:|--:|--:|\n"
                + view("Tributary", "view.tributary", median("view.tributary.bytes", 0))
                + view("`KTable` foreign-key joins", "view.foreign-keys", median("view.foreign-keys.bytes", 0))
                + view("Flink SQL, state in RocksDB", "view.flink-rocksdb", "")
                + view("Flink SQL, state in a heap of 2 GB", "view.flink-hashmap", "")
                + "\nIn a view of 5 million rows, one changed row rewrites a million results in "
                + median("view.large.rewrite", 1)
                + " s, and a new row's result meanwhile took " + figure(samples.of("view.large.delay"), 100, 0)
                + " ms at most.\n"
                + "A sink that takes 20 ms a call writes " + median("calls.bulk.rows", 0)
                + " rows a second with `batch=500`.\n";
    }

    private String view(String label, String name, String bytes) {
        return line(label, median(name + ".new", 0), median(name + ".rename", 0), bytes);
    }

    private String commands() {
        return "\n| Round trip | p50, ms | p99, ms | Calls/s, 1,024 in flight | Idle, % of a core |\n|---|--:|--:|--:|--:|\n"
                + COMMANDS.stream()
                        .map(row -> line(
                                row.label(),
                                median(row.name() + ".p50", 1),
                                median(row.name() + ".p99", 1),
                                median(row.name() + ".throughput", 0),
                                median(row.name() + ".idle", 1)))
                        .collect(Collectors.joining())
                + beside("beside joins of " + median("command.backlog.joins", 0) + " records/s", "command.backlog")
                + beside(
                        "in its own pipeline, beside joins of " + median("command.pipeline.joins", 0) + " records/s",
                        "command.pipeline")
                + beside("beside the backlog of a concurrent step", "calls.beside");
    }

    private String others() {
        return "\n| With a table of 5 million rows | |\n|---|--:|\n"
                + line("Loading it, s", median("load.tributary.start", 1))
                + line("The same by hand, s", median("load.by-hand.start", 1))
                + line("Loading 500,000 rows, s", median("load.tenth.start", 1))
                + line("Loading it and building an index, s", median("index.large.start", 1))
                + line("Loading it under exactly-once, s", median("load.killed.start", 1))
                + line("Resuming that after `kill -9`, s", median("load.resumed.start", 1))
                + line("Resuming it with an index after `kill -9`, s", median("index.resumed.start", 1))
                + line("Peak resident size after joining to it, MB", median("load.tributary.resident", 0))
                + line("The same by hand, MB", median("load.by-hand.resident", 0))
                + "\nAn aggregate takes 10,000 rows in " + median("partitions.200.later", 1)
                + " s on 200 partitions, and in " + median("partitions.4.later", 1) + " s on four.\n"
                + "\nWith a million timers pending in a heap of 256 MB, one is " + median("timers.late.p50", 0)
                + " ms late, and was " + median("timers.late.max", 0)
                + " ms at most. When 100,000 fall due together they take "
                + median("timers.crowd", 1) + " s, and a caller's command meanwhile waited "
                + median("timers.caller.max", 0) + " ms at most.\n"
                + "\nFrom a late row to its result takes " + median("late-row.p50", 0) + " ms, and took "
                + figure(samples.of("late-row.max"), 100, 0) + " ms at most.\n\n";
    }

    private String lookup(String kind, String name) {
        return compared("A lookup " + kind + ", against one by key", name, "lookup.key")
                + compared("against a global store by hand", name, name + "-by-hand");
    }

    private String beside(String label, String name) {
        return line("Exactly-once, " + label, median(name + ".p50", 1), median(name + ".p99", 1), "", "");
    }

    private String compared(String label, String ours, String theirs) {
        return line(
                label,
                median(ours, 0),
                median(theirs, 0),
                range(samples.ratios(ours, theirs)),
                costs(ours, theirs, "cpu", 1),
                costs(ours, theirs, "allocated", 0));
    }

    private String costs(String ours, String theirs, String cost, int decimals) {
        String both = Stream.of(ours, theirs)
                .map(name -> median(name.replace(".throughput", "") + "." + cost, decimals))
                .collect(Collectors.joining(" / "));
        return both.contains(NONE) ? "" : both;
    }

    /** Two cells: the median with the range, and the number of rounds. */
    private static String range(double[] ratios) {
        return figure(ratios, 50, 2)
                + " (" + figure(ratios, 1, 2) + "–" + figure(ratios, 100, 2) + ") | "
                + ratios.length;
    }

    private String median(String name, int decimals) {
        return figure(samples.of(name), 50, decimals);
    }

    private static String figure(double[] values, int percent, int decimals) {
        return values.length < FEWEST_ROUNDS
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
                .filter(row -> samples.of(row.name()).length >= FEWEST_ROUNDS)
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
