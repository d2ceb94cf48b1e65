package io.tributary.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.internal.Text;
import io.tributary.testing.Metadata;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.util.function.ThrowingSupplier;

class ManualTests {

    private static final Path ROOT = Path.of("..");

    @Test
    void everySnippetIsFromCodeThatCompiles() throws IOException {
        String code =
                files(ROOT, ".java").stream().map(file -> compact(read(file))).collect(Collectors.joining());

        assertThat(files(ROOT.resolve("docs"), ".md").stream()
                        .flatMap(page -> matches("(?s)```java\n(.*?)```", read(page)))
                        .filter(snippet -> !code.contains(compact(snippet))))
                .isEmpty();
    }

    @Test
    void everyLinkLeadsToAFileAndAHeading() throws IOException {
        for (Path page : files(ROOT, ".md")) {
            matches("\\]\\(([^)]+)\\)", read(page))
                    .map(link -> link.split("#", -1))
                    .forEach(link -> {
                        Path target = link[0].isEmpty() ? page : page.resolveSibling(link[0]);
                        assertThat(target).exists();
                        if (link.length > 1) {
                            assertThat(matches("(?m)^#+ (.*)", read(target)).map(Text::dashed))
                                    .contains(link[1]);
                        }
                    });
        }
    }

    @Test
    void thePropertyReferenceEqualsTheMetadata() {

        assertThat(documented()).isEqualTo(Metadata.properties());
    }

    private static Map<String, String> documented() {
        Map<String, String> properties = new TreeMap<>();
        Pattern.compile("(?m)^\\| (`[a-z<].*?) \\| `?([^|`]*)`? ?\\|")
                .matcher(read(ROOT.resolve("docs/configuration.md")).split("## Kafka defaults", -1)[0])
                .results()
                .forEach(row -> {
                    List<String> names = matches("`(.*?)`", row.group(1)).toList();
                    String stem = names.get(0).replaceFirst("\\.[^.]*$", "");
                    names.stream()
                            .map(name -> name.startsWith(".") ? stem + name : name)
                            .flatMap(name -> Stream.of(
                                            "joins", "functions", "aggregates", "deduplicates", "command-handlers")
                                    .map(kind -> name.replace("<steps>", kind)))
                            .forEach(name -> properties.put(name, row.group(2)));
                });
        properties.remove("tributary.");
        return properties;
    }

    private static Stream<String> matches(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1));
    }

    private static List<Path> files(Path directory, String suffix) throws IOException {
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> entries =
                Files.newDirectoryStream(directory, entry -> !entry.endsWith("target") && !entry.endsWith(".git"))) {
            for (Path entry : entries) {
                found.addAll(
                        Files.isDirectory(entry)
                                ? files(entry, suffix)
                                : entry.toString().endsWith(suffix) ? List.of(entry) : List.of());
            }
        }
        return found;
    }

    private static String read(Path file) {
        return ThrowingSupplier.of(() -> Files.readString(file)).get();
    }

    private static String compact(String code) {
        return code.replaceAll("\\s", "");
    }
}
