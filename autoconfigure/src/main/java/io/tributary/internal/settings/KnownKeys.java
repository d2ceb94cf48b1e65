package io.tributary.internal.settings;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** The {@code tributary.*} keys that this application can use. */
final class KnownKeys {

    static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("tributary");

    /** What Kubernetes puts into every pod's environment for a service whose name starts with "tributary". */
    private static final Pattern SERVICE_LINK = Pattern.compile(".*\\.(port|service\\.host)([.\\[].*)?");

    /** A system property or a variable outside these may be anybody's, such as a build's {@code tributary.version}. */
    private static final List<String> GROUPS = List.of(
            "joins",
            "functions",
            "aggregates",
            "deduplicates",
            "command-handlers",
            "topics",
            "hooks",
            "pipelines",
            "errors",
            "health",
            "client",
            "responses");

    private final Set<ConfigurationPropertyName> leaves = ConcurrentHashMap.newKeySet();
    private final Set<ConfigurationPropertyName> open = ConcurrentHashMap.newKeySet();

    void add(ConfigurationPropertyName name, Class<?> type) {
        if (type.isRecord()) {
            for (RecordComponent component : type.getRecordComponents()) {
                add(name.append(Text.dashed(component.getName())), component.getType());
            }
        } else if (type == List.class || type == Map.class) {
            addOpen(name);
        } else {
            leaves.add(name);
        }
    }

    void addOpen(ConfigurationPropertyName name) {
        leaves.add(name);
        open.add(name);
    }

    void check(ConfigurationPropertyName key, ConfigurationPropertySource source) {
        if (!ROOT.isAncestorOf(key) || leaves.contains(key) || open.stream().anyMatch(name -> name.isAncestorOf(key))) {
            return;
        }
        boolean isVariable = source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
        if (isVariable && (SERVICE_LINK.matcher(key.toString()).matches() || meantBy(key) != null)) {
            return;
        }
        boolean isAmbient = isVariable
                || (source.getUnderlyingSource() instanceof PropertySource<?> properties
                        && properties.getName().equals(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME));
        if (isAmbient && GROUPS.stream().noneMatch(group -> spells(key, ROOT.append(group)))) {
            LoggerFactory.getLogger(KnownKeys.class).warn("Ignoring {}, which is no setting of Tributary's.", key);
            return;
        }
        ConfigurationProperty property = source.getConfigurationProperty(key);
        if (property != null
                && property.getValue().toString().isEmpty()
                && !childrenOf(key).isEmpty()) {
            return; // a YAML section with nothing in it
        }
        ConfigurationPropertyName parent = key;
        while (childrenOf(parent).isEmpty()) {
            parent = parent.getParent();
        }
        String origin = property == null || property.getOrigin() == null ? "" : " (" + property.getOrigin() + ")";
        String hint = key.getElement(1, ConfigurationPropertyName.Form.UNIFORM).equals("topics")
                ? " A topic with a dot is written tributary.topics[fx.rates], and a topic must be in use by the end of startup."
                : "";
        throw new StartupException(
                "The setting " + key + origin + " matches no bean, topic or setting.",
                "Under " + parent + ": " + StartupException.oneOf(childrenOf(parent)) + hint);
    }

    /** In a variable's name an underscore stands for a dot or a dash, so only the letters can be compared. */
    @Nullable
    ConfigurationPropertyName meantBy(ConfigurationPropertyName variable) {
        for (int length = variable.getNumberOfElements(); length > 1; length--) {
            String letters = letters(variable.chop(length));
            for (ConfigurationPropertyName name : length == variable.getNumberOfElements() ? leaves : open) {
                if (letters(name).equals(letters)) {
                    return name.append(variable.subName(length));
                }
            }
        }
        return null;
    }

    /** Whether a variable stands for this name or one below it. */
    static boolean spells(ConfigurationPropertyName variable, ConfigurationPropertyName name) {
        return IntStream.rangeClosed(1, variable.getNumberOfElements())
                .anyMatch(length -> letters(variable.chop(length)).equals(letters(name)));
    }

    private static String letters(ConfigurationPropertyName name) {
        return name.toString().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    }

    private List<String> childrenOf(ConfigurationPropertyName parent) {
        return leaves.stream()
                .filter(parent::isAncestorOf)
                .map(name -> name.getElement(parent.getNumberOfElements(), ConfigurationPropertyName.Form.ORIGINAL))
                .toList();
    }
}
