package io.tributary.autoconfigure;

import io.tributary.aggregate.EventAggregate;
import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.internal.AggregateSettings;
import io.tributary.command.CommandHandler;
import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.client.ClientProperties;
import io.tributary.command.internal.handler.HandlerSettings;
import io.tributary.deadletter.internal.ErrorProperties;
import io.tributary.function.Deduplicate;
import io.tributary.function.StreamFunction;
import io.tributary.function.internal.DeduplicateSettings;
import io.tributary.function.internal.FunctionSettings;
import io.tributary.internal.Types;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.internal.settings.TributaryProperties;
import io.tributary.join.GlobalJoin;
import io.tributary.join.internal.JoinSettings;
import io.tributary.plan.internal.config.NewKeyStores;
import io.tributary.plan.internal.config.PipelineSettings;
import io.tributary.streams.internal.HealthProperties;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotContribution;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.BindableRuntimeHintsRegistrar;
import org.springframework.core.ResolvableType;

/** Tells an ahead-of-time build what is used by reflection: the steps' types, the settings, and the console's files. */
final class StepHints implements BeanFactoryInitializationAotProcessor {
    private static final List<Class<? extends Annotation>> STEPS = List.of(
            GlobalJoin.class,
            StreamFunction.class,
            TableAggregate.class,
            EventAggregate.class,
            Deduplicate.class,
            CommandHandler.class);
    private static final List<Class<?>> SETTINGS = List.of(
            TributaryProperties.class,
            TopicSettings.class,
            ErrorProperties.class,
            HealthProperties.class,
            ClientProperties.class,
            ResponseProperties.class,
            PipelineSettings.class,
            JoinSettings.class,
            FunctionSettings.class,
            AggregateSettings.class,
            DeduplicateSettings.class,
            HandlerSettings.class);

    @Override
    public BeanFactoryInitializationAotContribution processAheadOfTime(ConfigurableListableBeanFactory beans) {
        Type[] types = Stream.of(beans.getBeanDefinitionNames())
                .filter(name -> STEPS.stream().anyMatch(step -> beans.findAnnotationOnBean(name, step, false) != null))
                .flatMap(name -> arguments(Types.ofBean(beans, name)))
                .map(ResolvableType::toClass)
                .toArray(Type[]::new);
        return (generation, code) -> {
            RuntimeHints hints = generation.getRuntimeHints();
            new BindingReflectionHintsRegistrar().registerReflectionHints(hints.reflection(), types);
            BindableRuntimeHintsRegistrar.forTypes(SETTINGS).registerHints(hints);
            hints.reflection().registerType(NewKeyStores.class, MemberCategory.INVOKE_PUBLIC_CONSTRUCTORS);
            hints.resources().registerPattern("io/tributary/operations/internal/console/*");
            hints.proxies().registerJdkProxy(Consumer.class).registerJdkProxy(Producer.class);
        };
    }

    /** A bean may be declared as a class that implements the step's interface. */
    private static Stream<ResolvableType> arguments(ResolvableType type) {
        return type.resolve() == null
                ? Stream.empty()
                : Stream.concat(
                        Stream.of(type.getGenerics()).flatMap(StepHints::withArguments),
                        Stream.concat(Stream.of(type.getInterfaces()), Stream.of(type.getSuperType()))
                                .flatMap(StepHints::arguments));
    }

    private static Stream<ResolvableType> withArguments(ResolvableType type) {
        return Stream.concat(
                Stream.of(type),
                type.getType() instanceof Class
                        ? Stream.empty()
                        : Stream.of(type.getGenerics()).flatMap(StepHints::withArguments));
    }
}
