package io.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.util.function.ThrowingSupplier;

/** A child JVM whose output goes to a file under {@code target/processes}. */
public final class Jvm implements AutoCloseable {

    private static final AtomicInteger COUNT = new AtomicInteger();

    private final Process process;
    private final Path log;

    public Jvm(String name, String classPath, List<String> options, String main, List<String> arguments) {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.add("-Djava.io.tmpdir=" + Scratch.directory());
        command.addAll(options);
        command.add(main);
        command.addAll(arguments);
        try {
            log = Files.createDirectories(Path.of("target", "processes"))
                    .resolve(COUNT.incrementAndGet() + "-" + name + ".log");
            ProcessBuilder builder =
                    new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
            builder.environment().put("CLASSPATH", classPath);
            process = builder.start();
        } catch (IOException ex) {
            throw new UncheckedIOException(ex);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    }

    public Process process() {
        return process;
    }

    public String output() {
        return new String(ThrowingSupplier.of(() -> Files.readAllBytes(log)).get(), UTF_8);
    }

    public void awaitOutput(String text) {
        Waits.patiently().until(() -> output().contains(text) || !process.isAlive());
        assertThat(output()).contains(text);
    }

    public void signal(String name) {
        assertThat(ThrowingSupplier.of(() -> new ProcessBuilder("bash", "-c", "kill -" + name + " " + process.pid())
                                .start()
                                .waitFor())
                        .get())
                .isZero();
    }

    /** Asks it to stop, and waits. */
    public void stop() {
        process.destroy();
        Waits.patiently().until(() -> !process.isAlive());
    }

    /** Kills it, as {@code kill -9} does. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
