package io.tributary.benchmark;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Each figure's value in each round. They are kept in a file, so that a part of the benchmark can be run again. */
final class Samples {

    private static final Path FILE = Path.of("target", "benchmark", "samples.properties");

    private final Properties values = new Properties();
    private final Set<String> fresh = new HashSet<>();

    Samples() throws IOException {
        if (Files.exists(FILE)) {
            values.load(new StringReader(Files.readString(FILE)));
        }
    }

    void add(String name, double value) {
        System.out.printf(Locale.ROOT, "%tT %s = %.2f%n", LocalTime.now(ZoneOffset.UTC), name, value);
        values.setProperty(name, (fresh.add(name) ? "" : values.getProperty(name) + " ") + value);
        try (Writer out = Files.newBufferedWriter(FILE)) {
            values.store(out, null);
        } catch (IOException ex) {
            throw new UncheckedIOException(ex);
        }
    }

    double[] of(String name) {
        return values.containsKey(name)
                ? Stream.of(values.getProperty(name).split(" "))
                        .mapToDouble(Double::parseDouble)
                        .toArray()
                : new double[0];
    }

    /** Round by round, so that a drift of the machine cancels out. */
    double[] ratios(String name, String other) {
        double[] above = of(name);
        double[] below = of(other);
        return IntStream.range(0, Math.min(above.length, below.length))
                .mapToDouble(round -> above[round] / below[round])
                .toArray();
    }

    static double percentile(double[] values, int percent) {
        return DoubleStream.of(values)
                .sorted()
                .skip((long) Math.ceil(values.length * percent / 100.0) - 1)
                .findFirst()
                .orElseThrow();
    }
}
