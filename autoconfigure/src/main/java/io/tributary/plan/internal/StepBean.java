package io.tributary.plan.internal;

import static java.util.Objects.requireNonNullElse;

import io.tributary.deadletter.internal.ErrorProperties;
import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.internal.Types;
import io.tributary.internal.settings.Settings;
import io.tributary.internal.settings.TopicSettings;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.bind.Bindable;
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
    private boolean returnsStage;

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
            if (kind.displacing(key).map(prefix::append).anyMatch(settings::has)) {
                return;
            }
            if (value instanceof String[] entries) {
                for (int index = 0; index < entries.length; index++) {
                    attributes.put(key + "[" + index + "]", resolve(attribute, entries[index]));
                }
            } else if (!String.valueOf(value).isEmpty()) {
                attributes.put(key, resolve(attribute, String.valueOf(value)));
            }
        });
        return settings.bind(prefix, type, attributes);
    }

    /** A list of {@code name=value} texts, which YAML may also give as a map. */
    public List<String> pairs(String setting, List<String> bound) {
        ConfigurationPropertyName key = Settings.ofBean(kind.section(), name).append(setting);
        return !bound.isEmpty() || !settings.hasBelow(key)
                ? bound
                : settings.bindFreely(key, Bindable.mapOf(String.class, String.class)).entrySet().stream()
                        .map(pair -> pair.getKey() + "=" + pair.getValue())
                        .toList();
    }

    /** Whether the topic names a serde for its keys, which may be the only one that can write them. */
    public boolean hasKeySerde(String topic) {
        return TopicSettings.of(settings, topic).keySerde() != null;
    }

    /** Stands for a topic where a step's results are written to none, so that their serdes follow from their types alone. */
    public String unwrittenTopic(StepSettings bound) {
        return Text.dashed(requireNonNullElse(Text.orNull(bound.stateName()), name)) + ".results";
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

    /** Whether the bean's declaration has {@code @Nullable} on a type argument, to which the positions lead from its interface. */
    public boolean isNullable(Class<?> form, int... positions) {
        Class<?> type = Types.ofBean(beans, name).toClass();
        Method factory = beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition root
                ? root.getResolvedFactoryMethod()
                : null;
        Stream<AnnotatedType> declarations = Stream.concat(
                Stream.ofNullable(factory).map(Method::getAnnotatedReturnType),
                Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                        .flatMap(one -> Stream.of(one.getAnnotatedInterfaces())));
        Stream<AnnotatedType> arguments =
                declarations.filter(one -> ResolvableType.forType(one.getType()).toClass() == form);
        for (int position : positions) {
            arguments = arguments
                    .filter(AnnotatedParameterizedType.class::isInstance)
                    .map(one -> ((AnnotatedParameterizedType) one).getAnnotatedActualTypeArguments()[position]);
        }
        return arguments
                .flatMap(one -> Stream.of(one.getAnnotations()))
                .anyMatch(one -> one.annotationType().getSimpleName().equals("Nullable"));
    }

    /** Call this last, since it lists the beans that attributes have named. */
    public StepSpec spec(
            StepSettings bound, @Nullable ResolvableType key, ResolvableType value, @Nullable ResolvableType result) {
        List<String> used =
                Stream.concat(Stream.of(name), collaborators.stream()).toList();
        return new StepSpec(name, kind.label(), bound, key, value, result, used, calls(bound));
    }

    /** What the bean's code gives in the end: its declared result, or what that completes with. */
    public ResolvableType awaited(ResolvableType result) {
        boolean isStage = CompletionStage.class.isAssignableFrom(result.toClass());
        returnsStage |= isStage;
        ResolvableType awaited = isStage ? result.as(CompletionStage.class).getGeneric(0) : result;
        rejectFuture(awaited, "Return a CompletableFuture of the value itself, or wait for it and set concurrency.");
        return awaited;
    }

    /** A future that nothing waits for would be written as JSON. */
    public void rejectFuture(ResolvableType type, String remedy) {
        if (Future.class.isAssignableFrom(type.toClass()) || CompletionStage.class.isAssignableFrom(type.toClass())) {
            throw invalid("gives a " + type + ", which would be written in place of its value.", remedy);
        }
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

    /** Creates the bean if need be, so it is not for use while steps are being declared. */
    public Object instanceOf(String bean) {
        return beans.getBean(bean);
    }

    public StartupException invalid(String problem, String remedy) {
        return new StartupException(this + " " + problem, remedy);
    }

    @Override
    public String toString() {
        return kind.label() + " '" + name + "'";
    }

    /** The type of another bean, which an attribute names. */
    public ResolvableType collaborator(String attribute, String bean, Class<?> expected) {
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

    private CallPolicy calls(StepSettings bound) {
        Duration maxOutage = bound.maxOutage() != null
                ? bound.maxOutage()
                : settings.bind(ErrorProperties.class).maxOutage();
        try {
            return new CallPolicy(
                    bound.concurrency(),
                    bound.timeout(),
                    returnsStage,
                    requireNonNullElse(maxOutage, Duration.ZERO),
                    bound.batch(),
                    requireNonNullElse(bound.linger(), CallPolicy.LINGER));
        } catch (IllegalArgumentException ex) {
            throw invalid(
                    "has a setting that is not valid: " + ex.getMessage() + ".",
                    "Correct it in the annotation, or under " + Settings.ofBean(kind.section(), name) + ".");
        }
    }

    private ResolvableType complete(ResolvableType type, String subject) {
        if (Stream.of(type.getGenerics())
                .anyMatch(argument -> argument.toClass().getName().equals("kotlin.coroutines.Continuation"))) {
            throw invalid(
                    "is a suspending function.",
                    "Have it return a CompletableFuture, as the coroutine builder future { } does.");
        }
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
