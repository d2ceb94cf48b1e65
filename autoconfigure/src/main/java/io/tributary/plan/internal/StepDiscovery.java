package io.tributary.plan.internal;

import io.tributary.internal.settings.Settings;
import io.tributary.internal.settings.TopicSettings;
import java.lang.annotation.Annotation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ConcurrentLruCache;

/** Finds the annotated beans, and has each declared by its kind.
 *
 * @param streams declares the {@code KStream} bean of that name as the start of a chain, or gives null if there is none
 */
public record StepDiscovery<S extends StepDeclaration>(
        List<StepKind<S>> kinds,
        ConfigurableListableBeanFactory beans,
        Settings settings,
        Function<String, @Nullable S> streams) {

    private static final Pattern ID = Pattern.compile("[a-z0-9-]{1,150}");

    public Plan<S> plan() {
        Map<String, S> byId = new TreeMap<>();
        for (String name : beans.getBeanDefinitionNames()) {
            if (beans.getBeanDefinition(name).isAbstract()) {
                continue;
            }
            for (StepKind<S> kind : kinds) {
                Annotation annotation = beans.findAnnotationOnBean(name, kind.annotation(), false);
                if (annotation != null) {
                    add(byId, kind.declare().apply(new StepBean(name, kind, annotation, beans, settings)));
                }
            }
        }
        Set<String> names =
                byId.values().stream().map(step -> step.spec().name()).collect(Collectors.toSet());
        byId.values().stream()
                .filter(step -> step.spec().settings().enabled())
                .flatMap(step -> Stream.ofNullable(step.spec().after()))
                .filter(names::add)
                .flatMap(name -> Stream.ofNullable(streams.apply(name)))
                .toList()
                .forEach(stream -> add(byId, stream));
        return new Plan<>(
                byId.values(),
                Stream.concat(
                                Stream.of(
                                        State.HELD,
                                        State.INPUT,
                                        State.PRODUCED,
                                        State.CLAIMED,
                                        State.CLAIMS,
                                        State.VIEW),
                                kinds.stream().flatMap(kind -> kind.states().stream()))
                        .toList(),
                new ConcurrentLruCache<String, TopicSettings>(1_000, topic -> TopicSettings.of(settings, topic))::get);
    }

    private void add(Map<String, S> byId, S step) {
        StepSpec spec = step.spec();
        if (!ID.matcher(spec.id()).matches()) {
            throw spec.invalid(
                    "has a name that cannot be part of a topic's name.",
                    "Name the bean with up to 150 ASCII letters and digits.");
        }
        S twin = byId.put(spec.id(), step);
        if (twin != null) {
            throw spec.invalid(
                    "and " + twin.spec() + " would share the name '" + spec.id() + "'.",
                    "Give each step a bean of its own, with a distinct name.");
        }
        // A step that is switched off may keep its settings.
        step.topics().forEach(use -> TopicSettings.of(settings, use.topic()));
        if (!spec.settings().enabled()) {
            settings.allowAnyUnder(Settings.ofBean("hooks", spec.name()));
        }
    }
}
