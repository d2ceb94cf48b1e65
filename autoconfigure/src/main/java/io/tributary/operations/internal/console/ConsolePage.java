package io.tributary.operations.internal.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Base64;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.function.ThrowingSupplier;

/** The page, with its style and script inside. Its policy lets nothing else load or run. */
final class ConsolePage {
    private final String style = read("console.css");
    private final String script = Stream.of(
                    "dom.js", "topology.js", "explain.js", "closing.js", "letters.js", "main.js")
            .map(ConsolePage::read)
            .collect(Collectors.joining("\n"));
    private final String html = read("console.html")
            .replace(
                    "{{policy}}",
                    "default-src 'none'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; style-src "
                            + hash(style) + "; script-src " + hash(script))
            .replace("{{style}}", style)
            .replace("{{script}}", script);

    String html() {
        return html;
    }

    private static String hash(String text) {
        return "'sha256-"
                + Base64.getEncoder()
                        .encodeToString(ThrowingSupplier.of(() -> MessageDigest.getInstance("SHA-256"))
                                .get()
                                .digest(text.getBytes(UTF_8)))
                + "'";
    }

    /** A browser hashes a script after it has turned line ends into line feeds. */
    private static String read(String name) {
        return ThrowingSupplier.of(() -> new ClassPathResource(name, ConsolePage.class).getContentAsString(UTF_8))
                .get()
                .replace("\r\n", "\n");
    }
}
