package io.tributary.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.util.Assert;
import org.springframework.util.function.ThrowingSupplier;

/** Tributary's second release as a contender, built from the repository's history. */
final class SecondRelease {

    /** A contender whose name ends like this runs on that release. */
    static final String SUFFIX = ".release-2";

    private static final Path FOLDER = Path.of("target", "benchmark", "release-2");

    private SecondRelease() {}

    static String classes() {
        Path classes = FOLDER.resolve("autoconfigure/target/classes");
        if (!Files.isDirectory(classes)) {
            ProcessBuilder build = new ProcessBuilder(
                    "bash",
                    "-c",
                    "mkdir -p $0 && git -C .. archive 58cea06 | tar x -C $0 && cd $0 && mvn -B -q -pl autoconfigure compile",
                    FOLDER.toString());
            Assert.state(
                    ThrowingSupplier.of(() -> build.inheritIO().start().waitFor())
                                    .get()
                            == 0,
                    "Cannot build the second release");
        }
        return classes.toString();
    }
}
