package io.tributary.autoconfigure;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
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
    }

    private static boolean isBelow(@Nullable String version, int major, int minor) {
        Matcher parts = Pattern.compile("(\\d+)\\.(\\d+).*").matcher(String.valueOf(version));
        return parts.matches()
                && Arrays.compare(
                                new int[] {Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2))},
                                new int[] {major, minor})
                        < 0;
    }

    private static @Nullable String versionIn(String resource) {
        return ThrowingSupplier.of(() -> PropertiesLoaderUtils.loadAllProperties(resource))
                .get()
                .getProperty("version");
    }
}
