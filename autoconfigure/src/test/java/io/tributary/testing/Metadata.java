package io.tributary.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.internal.Text;
import java.lang.reflect.Parameter;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The configuration metadata that the build has written. */
public final class Metadata {

    private Metadata() {}

    /** The default of each property, by its name without {@code tributary.}. */
    public static Map<String, String> properties() {
        Map<String, String> defaults = new TreeMap<>();
        for (JsonNode property : JsonMapper.shared()
                .readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json"))
                .get("properties")) {
            if (!property.get("name").asString().startsWith("tributary.")) {
                continue; // the endpoint's, which Actuator documents
            }
            String name = property.get("name").asString().substring("tributary.".length());
            String valueType = Pattern.compile("Map<.*,(.*)>")
                    .matcher(property.get("type").asString())
                    .results()
                    .map(match -> match.group(1))
                    .findFirst()
                    .orElse(null);
            assertThat(property.has("description")).as(name).isTrue();
            if (valueType == null) {
                defaults.put(
                        name,
                        property.has("defaultValue")
                                ? property.get("defaultValue").toString().replaceAll("[\"\\[\\]]", "")
                                : "");
            } else if (name.equals("hooks")) {
                defaults.put("hooks.<bean>.config", "");
            } else {
                addComponents(
                        defaults,
                        name + (name.equals("topics") ? ".<topic>" : name.equals("pipelines") ? ".<name>" : ".<bean>"),
                        ClassUtils.resolveClassName(valueType, null));
            }
        }
        return defaults;
    }

    private static void addComponents(Map<String, String> properties, String prefix, Class<?> record) {
        for (Parameter component : record.getDeclaredConstructors()[0].getParameters()) {
            String name = prefix + "." + Text.dashed(component.getName());
            DefaultValue fallback = component.getAnnotation(DefaultValue.class);
            if (component.getType().isRecord()) {
                addComponents(properties, name, component.getType());
            } else {
                properties.put(name, fallback == null ? "" : String.join(",", fallback.value()));
            }
        }
    }
}
