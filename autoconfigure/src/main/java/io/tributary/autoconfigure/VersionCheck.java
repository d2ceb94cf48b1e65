package io.tributary.autoconfigure;

import java.util.Arrays;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.util.function.ThrowingSupplier;

/** Says which versions are needed, before a class that is missing could fail startup. So it uses nothing that older ones lack. */
final class VersionCheck implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    @Override
    public void initialize(ConfigurableApplicationContext context) {
        if (context.getEnvironment().getProperty("tributary.enabled", Boolean.class, true)) {
            check(
                    SpringBootVersion.getVersion(),
                    versionIn("kafka/kafka-version.properties"),
                    versionIn("kafka/kafka-streams-version.properties"));
        }
    }

    static void check(@Nullable String boot, @Nullable String clients, @Nullable String streams) {
        if (isBelow(boot, 4, 2) || isBelow(clients, 4, 4) || isBelow(streams, 4, 4)) {
            throw new IllegalStateException(
                    "Tributary needs Spring Boot 4.2 and Kafka's clients and Streams 4.4, or later, but this application has Spring Boot "
                            + boot + ", kafka-clients " + clients + " and kafka-streams " + streams
                            + ". Upgrade Spring Boot, and let it choose Kafka's version.");
        }
        if (isAtLeast(streams, 4, 5)) {
            LoggerFactory.getLogger(VersionCheck.class)
                    .warn(
                            "Tributary is tested with Kafka Streams 4.4, but this application has {}. It relies on some of Streams' internals, so test restarts and deploys before you trust it, or set kafka.version to 4.4.",
                            streams);
        }
    }

    private static boolean isBelow(@Nullable String version, int major, int minor) {
        return compare(version, major, minor).stream().anyMatch(order -> order < 0);
    }

    private static boolean isAtLeast(@Nullable String version, int major, int minor) {
        return compare(version, major, minor).stream().anyMatch(order -> order >= 0);
    }

    /** Empty if the version is not known. */
    private static OptionalInt compare(@Nullable String version, int major, int minor) {
        Matcher parts = Pattern.compile("(\\d+)\\.(\\d+).*").matcher(String.valueOf(version));
        return parts.matches()
                ? OptionalInt.of(Arrays.compare(
                        new int[] {Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2))},
                        new int[] {major, minor}))
                : OptionalInt.empty();
    }

    private static @Nullable String versionIn(String resource) {
        return ThrowingSupplier.of(() -> PropertiesLoaderUtils.loadAllProperties(resource))
                .get()
                .getProperty("version");
    }
}
