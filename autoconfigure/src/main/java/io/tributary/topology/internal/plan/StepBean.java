package io.tributary.topology.internal.plan;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.internal.Types;
import io.tributary.internal.settings.Settings;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotationUtils;

/** An annotated bean, before it is created: its attributes, its settings and its generic types. */
public final class StepBean {

    private final String name;
    private final StepKind<?> kind;
    private final Annotation annotation;
    private final ConfigurableListableBeanFactory beans;
    private final Settings settings;
    private final List<String> collaborators = new ArrayList<>();

    StepBean(
            String name,
            StepKind<?> kind,
            Annotation annotation,
            ConfigurableListableBeanFactory beans,
            Settings settings) {
        this.name = name;
        this.kind = kind;
        this.annotation = annotation;
        this.beans = beans;
        this.settings = settings;
    }

    /** The annotation's attributes, overridden by the environment. */
    public <S extends StepSettings> S settings(Class<S> type) {
        ConfigurationPropertyName prefix = Settings.ofBean(kind.section(), name);
        Map<String, Object> attributes = new HashMap<>();
        AnnotationUtils.getAnnotationAttributes(annotation).forEach((attribute, value) -> {
            String key = Text.dashed(attribute);
            String text = String.valueOf(value);
            if (!text.isEmpty() && kind.displacing(key).map(prefix::append).noneMatch(settings::has)) {
                attributes.put(key, resolve(attribute, text));
            }
        });
        return settings.bind(prefix, type, attributes);
    }

    /** The first of the interfaces that the bean implements, with all of its type arguments known. */
    public ResolvableType as(Class<?>... interfaces) {
        ResolvableType declared = Types.ofBean(beans, name);
        for (Class<?> candidate : interfaces) {
            if (candidate.isAssignableFrom(declared.toClass())) {
                return complete(declared.as(candidate), "is");
            }
        }
        throw invalid(
                "has @" + kind.annotation().getSimpleName() + ", but is a "
                        + declared.toClass().getName() + ".",
                "Declare the bean with a type that fits. "
                        + StartupException.oneOf(
                                Stream.of(interfaces).map(Class::getSimpleName).toList()));
    }

    /** Call this last, since it lists the beans that attributes have named. */
    public StepSpec spec(
            StepSettings bound, @Nullable ResolvableType key, ResolvableType value, @Nullable ResolvableType result) {
        List<String> used =
                Stream.concat(Stream.of(name), collaborators.stream()).toList();
        return new StepSpec(name, kind.label(), bound, key, value, result, used);
    }

    /** The value of an attribute that this kind of step cannot do without. */
    public String required(String attribute, @Nullable String value) {
        String text = Text.orNull(value);
        if (text == null) {
            throw invalid(
                    "has no '" + attribute + "'.",
                    "Set it in the annotation, or as " + Settings.ofBean(kind.section(), name) + "." + attribute + ".");
        }
        return text;
    }

    public StartupException invalid(String problem, String remedy) {
        return new StartupException(kind.label() + " '" + name + "' " + problem, remedy);
    }

    /** The type of another bean, which an attribute names. */
    ResolvableType collaborator(String attribute, String bean, Class<?> expected) {
        ResolvableType type =
                beans.containsBean(bean) ? Types.ofBean(beans, bean).as(expected) : ResolvableType.NONE;
        if (type.resolve() == null) {
            throw invalid(
                    "has " + attribute + " \"" + bean + "\", but there is no " + expected.getSimpleName()
                            + " bean of that name.",
                    StartupException.oneOf(List.of(beans.getBeanNamesForType(expected, true, false))));
        }
        collaborators.add(bean);
        return complete(type, "has " + attribute + " \"" + bean + "\", which is");
    }

    private ResolvableType complete(ResolvableType type, String subject) {
        if (Stream.of(type.getGenerics()).anyMatch(argument -> argument.resolve() == null || isRaw(argument))) {
            throw invalid(
                    subject + " declared as " + type + ", which leaves types unknown.",
                    "Write out every type argument in the @Bean method's return type or the class's implements clause. The serdes come from them.");
        }
        return type;
    }

    private static boolean isRaw(ResolvableType type) {
        return type.hasGenerics()
                && (type.getType() instanceof Class
                        || Stream.of(type.getGenerics()).anyMatch(StepBean::isRaw));
    }

    private String resolve(String attribute, String text) {
        try {
            return settings.resolve(text);
        } catch (IllegalArgumentException ex) {
            throw invalid(
                    "has " + attribute + " \"" + text + "\": " + Text.cause(ex) + ".",
                    "Define that property, or give the placeholder a default.");
        }
    }
}
