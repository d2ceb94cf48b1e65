package io.tributary.internal.settings;

import static java.util.Objects.requireNonNull;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.ConfigurationPropertyState;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Binds {@code tributary.*} keys to records, and remembers which keys exist so that any other fails startup. */
public final class Settings {

    private final ConfigurableEnvironment environment;
    private final KnownKeys known = new KnownKeys();

    public Settings(ConfigurableEnvironment environment) {
        this.environment = environment;
    }

    /** Binds a record at the prefix of its {@link ConfigurationProperties} annotation. */
    public <T> T bind(Class<T> type) {
        String prefix = requireNonNull(type.getAnnotation(ConfigurationProperties.class))
                .value();
        return bind(ConfigurationPropertyName.of(prefix), type, Map.of());
    }

    /** Binds a record; {@code fallbacks} supply what the environment does not. */
    public <T> T bind(ConfigurationPropertyName prefix, Class<T> type, Map<String, Object> fallbacks) {
        known.add(prefix, type);
        MapConfigurationPropertySource fallback = new MapConfigurationPropertySource();
        fallbacks.forEach((name, value) -> fallback.put(prefix + "." + name, value));
        return bind(
                new Binder(
                        Stream.concat(sources(), Stream.of(fallback)).toList(),
                        new PropertySourcesPlaceholdersResolver(environment)),
                prefix,
                Bindable.of(type));
    }

    /** Binds keys that belong to the user, and so are not checked. */
    public <T> T bindFreely(ConfigurationPropertyName prefix, Bindable<T> target) {
        return bind(
                new Binder(sources().toList(), new PropertySourcesPlaceholdersResolver(environment)), prefix, target);
    }

    /** Accepts any key under this prefix. */
    public void allowAnyUnder(ConfigurationPropertyName prefix) {
        known.addOpen(prefix);
    }

    /** Whether the environment has this key or one below it. */
    public boolean has(ConfigurationPropertyName name) {
        return hasBelow(name)
                || sources()
                        .anyMatch(source -> source.getConfigurationProperty(name) != null
                                || variablesOf(source).anyMatch(variable -> KnownKeys.spells(variable, name)));
    }

    public boolean hasBelow(ConfigurationPropertyName name) {
        return sources().anyMatch(source -> source.containsDescendantOf(name) == ConfigurationPropertyState.PRESENT);
    }

    /** The prefix of one bean's settings, such as {@code tributary.joins.with-customer}. */
    public static ConfigurationPropertyName ofBean(String section, String beanName) {
        return ConfigurationPropertyName.adapt("tributary." + section + "." + Text.dashed(beanName), '.');
    }

    /** Replaces {@code ${placeholders}}, and throws if one has no value. */
    public String resolve(String text) {
        return environment.resolveRequiredPlaceholders(text);
    }

    /** For a test of some of an application's steps, whose settings are for all of them. */
    public void allowAny() {
        known.addOpen(KnownKeys.ROOT);
    }

    /** Fails on the first {@code tributary.*} key that nothing has asked for. */
    public void rejectUnknownKeys() {
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource keys) {
                keys.forEach(key -> known.check(key, keys));
            }
        }
    }

    /** Boot matches only some spellings of a variable, so the environment is followed by the same under the names that are meant. */
    private Stream<ConfigurationPropertySource> sources() {
        return StreamSupport.stream(
                        ConfigurationPropertySources.get(environment).spliterator(), false)
                .flatMap(source -> {
                    MapConfigurationPropertySource meant = new MapConfigurationPropertySource();
                    variablesOf(source).forEach(variable -> {
                        ConfigurationPropertyName name = known.meantBy(variable);
                        ConfigurationProperty property = source.getConfigurationProperty(variable);
                        if (name != null && property != null) {
                            meant.put(name, property.getValue());
                        }
                    });
                    return Stream.of(source, meant);
                });
    }

    private static Stream<ConfigurationPropertyName> variablesOf(ConfigurationPropertySource source) {
        return source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource
                        && source instanceof IterableConfigurationPropertySource variables
                ? variables.stream().filter(KnownKeys.ROOT::isAncestorOf)
                : Stream.empty();
    }

    private static <T> T bind(Binder binder, ConfigurationPropertyName prefix, Bindable<T> target) {
        try {
            return binder.bindOrCreate(prefix, target, null);
        } catch (BindException ex) {
            ConfigurationProperty property = ex.getProperty();
            if (property == null || !property.getName().equals(ex.getName())) {
                throw new StartupException(
                        "The settings under " + ex.getName() + " are not valid: " + Text.cause(ex) + ".",
                        "Correct that setting.",
                        ex);
            }
            throw new StartupException(
                    ex.getName() + " cannot be \"" + Text.line(property.getValue()) + "\": " + Text.cause(ex) + ".",
                    remedyFor(ex.getTarget().getType().toClass()),
                    ex);
        }
    }

    private static String remedyFor(Class<?> type) {
        if (type.isEnum()) {
            return StartupException.oneOf(Stream.of(type.getEnumConstants())
                    .map(constant -> Text.dashed(constant.toString()))
                    .toList());
        }
        return type == Duration.class
                ? "Write a duration as a whole number and a unit, such as 500ms, 5s or 2m, or as PT1M30S."
                : "Give it a value of type " + type.getSimpleName() + ".";
    }
}
