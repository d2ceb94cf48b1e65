package io.tributary.table.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.util.DigestUtils;
import org.springframework.util.function.ThrowingConsumer;
import org.springframework.util.function.ThrowingSupplier;

/**
 * Changes whenever the same row might give other keys. A mapper can call anything, so this covers every class and library of the
 * application, and its settings but for those that only say where and how it runs.
 */
public record CodeDigest(
        ConfigurableEnvironment environment, @Nullable ClassLoader classes) implements Supplier<String> {

    /** What decides how a row is read, wherever it is set and however it is spelled. */
    private static final Pattern READING = Pattern.compile(
            "(?i)(tributary.topics|spring.jackson|spring.kafka.(streams.)?properties)(?!.*(application.?server|\\Wid$|_id$|sasl|ssl)).*");

    private static final Pattern OPERATIONAL =
            Pattern.compile("(server|management|logging|local|spring\\.(kafka|application|main)|tributary)\\..*");

    @Override
    public String get() {
        MessageDigest digest =
                ThrowingSupplier.of(() -> MessageDigest.getInstance("SHA-256")).get();
        Consumer<String> add = text -> digest.update((text + "\n").getBytes(UTF_8));
        Stream.of(ThrowingSupplier.of(
                                () -> new PathMatchingResourcePatternResolver(classes).getResources("classpath*:"))
                        .get())
                .forEach(ThrowingConsumer.of(root -> addCode(root, add)));
        settings().forEach(name -> add.accept(name + "=" + valueOf(name)));
        return HexFormat.of().formatHex(digest.digest());
    }

    /** A jar lists a checksum of each file in it. Times would not do, as a reproducible build fixes them. */
    private static void addCode(Resource root, Consumer<String> add) throws IOException {
        if (root.isFile()) {
            try (Stream<Path> files = Files.walk(root.getFile().toPath())) {
                for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                    try (InputStream contents = Files.newInputStream(file)) {
                        add.accept(DigestUtils.md5DigestAsHex(contents));
                    }
                }
            } catch (IOException | UncheckedIOException changing) {
                add.accept(UUID.randomUUID().toString());
            }
        } else if (root.exists() && root.getURL().openConnection() instanceof JarURLConnection jar) {
            add.accept(String.valueOf(jar.getJarFile().stream()
                    .mapToLong(ZipEntry::getCrc)
                    .reduce(0, (sum, crc) -> 1_000_003 * sum + crc)));
        } else {
            add.accept(root.exists() ? UUID.randomUUID().toString() : "");
        }
    }

    /** The process's own variables differ from start to start, so most count only where they override a setting. */
    private Stream<String> settings() {
        return environment.getPropertySources().stream()
                .flatMap(source -> source instanceof EnumerablePropertySource<?> listed
                        ? Stream.of(listed.getPropertyNames())
                                .filter(name -> READING.matcher(name).matches()
                                        || !(source.getName().startsWith("system")
                                                || OPERATIONAL.matcher(name).matches()))
                        : Stream.empty())
                .sorted();
    }

    private @Nullable String valueOf(String name) {
        try {
            return environment.getProperty(name);
        } catch (IllegalArgumentException | ConversionException unresolved) {
            return null;
        }
    }
}
