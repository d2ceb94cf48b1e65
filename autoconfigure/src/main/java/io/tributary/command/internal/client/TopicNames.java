package io.tributary.command.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.internal.Text;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.UUID;
import java.util.regex.Pattern;
import org.springframework.util.DigestUtils;

/** The names of generated response topics: {@code tributary.responses.<app>.<host>.<id>}. */
final class TopicNames {

    private final String prefix;
    private final Pattern siblings;

    TopicNames(String application) {
        prefix = "tributary.responses." + segment(application) + ".";
        siblings = Pattern.compile(Pattern.quote(prefix) + "[a-zA-Z0-9-]+\\.[0-9a-f]{32}");
    }

    String generate() {
        return prefix + segment(host()) + "." + UUID.randomUUID().toString().replace("-", "");
    }

    boolean isSibling(String topic) {
        return siblings.matcher(topic).matches();
    }

    /** A name that had to be changed gets a hash, so that {@code shop.eu} and {@code shop-eu} stay apart. */
    private static String segment(String name) {
        String safe = name.replaceAll("[^a-zA-Z0-9-]", "-");
        if (safe.equals(name) && !safe.isEmpty() && safe.length() <= 80) {
            return safe;
        }
        return safe.substring(0, Math.min(safe.length(), 70)) + "-"
                + DigestUtils.md5DigestAsHex(name.getBytes(UTF_8)).substring(0, 8);
    }

    private static String host() {
        try {
            String named = Text.orNull(System.getenv("HOSTNAME"));
            return (named != null ? named : InetAddress.getLocalHost().getHostName()).replaceFirst("\\..*", "");
        } catch (UnknownHostException ex) {
            return "host";
        }
    }
}
