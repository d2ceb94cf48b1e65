package io.tributary.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.util.FileSystemUtils;
import org.springframework.util.function.ThrowingSupplier;

/** Temporary directories that go when the JVM ends. */
public final class Scratch {

    private static final Path ROOT = ThrowingSupplier.of(() -> Files.createTempDirectory("tributary-test"))
            .get();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> FileSystemUtils.deleteRecursively(ROOT.toFile())));
    }

    private Scratch() {}

    public static Path directory() {
        return ThrowingSupplier.of(() -> Files.createTempDirectory(ROOT, "d")).get();
    }
}
