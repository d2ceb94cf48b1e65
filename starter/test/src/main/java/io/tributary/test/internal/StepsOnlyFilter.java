package io.tributary.test.internal;

import io.tributary.aggregate.EventAggregate;
import io.tributary.aggregate.TableAggregate;
import io.tributary.command.CommandHandler;
import io.tributary.failure.OutageClassifier;
import io.tributary.function.Deduplicate;
import io.tributary.function.StreamFunction;
import io.tributary.hook.ResourceHook;
import io.tributary.join.GlobalJoin;
import java.util.List;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.TypeExcludeFilter;
import org.springframework.boot.jackson.JacksonComponent;
import org.springframework.boot.jackson.autoconfigure.JsonMapperBuilderCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.core.type.classreading.MetadataReader;
import org.springframework.core.type.classreading.MetadataReaderFactory;
import org.springframework.kafka.config.StreamsBuilderFactoryBeanConfigurer;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.JacksonModule;

/** Leaves out every component but those that are, or declare, a step or something that decides how one runs. */
public final class StepsOnlyFilter extends TypeExcludeFilter {
    private static final List<Class<?>> ANNOTATIONS = List.of(
            GlobalJoin.class,
            StreamFunction.class,
            TableAggregate.class,
            EventAggregate.class,
            Deduplicate.class,
            CommandHandler.class,
            JacksonComponent.class);
    private static final List<Class<?>> TYPES = List.of(
            Serde.class,
            KeyValueMapper.class,
            ResourceHook.class,
            OutageClassifier.class,
            KStream.class,
            StreamsBuilderFactoryBeanConfigurer.class,
            JacksonModule.class,
            JsonMapperBuilderCustomizer.class);

    @Override
    public boolean match(MetadataReader reader, MetadataReaderFactory factory) {
        AnnotationMetadata component = reader.getAnnotationMetadata();
        return ANNOTATIONS.stream()
                        .map(Class::getName)
                        .noneMatch(name -> component.isAnnotated(name) || component.hasAnnotatedMethods(name))
                && !isWanted(component.getClassName())
                && component.getAnnotatedMethods(Bean.class.getName()).stream()
                        .noneMatch(method -> isWanted(method.getReturnTypeName()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof StepsOnlyFilter;
    }

    @Override
    public int hashCode() {
        return StepsOnlyFilter.class.hashCode();
    }

    private static boolean isWanted(String className) {
        return ClassUtils.isPresent(className, null)
                && TYPES.stream().anyMatch(type -> type.isAssignableFrom(ClassUtils.resolveClassName(className, null)));
    }
}
