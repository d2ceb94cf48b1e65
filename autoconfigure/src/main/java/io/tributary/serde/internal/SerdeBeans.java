package io.tributary.serde.internal;

import io.tributary.internal.StartupException;
import io.tributary.internal.Types;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.springframework.beans.BeanInstantiationException;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Finds the serdes that the application supplies. */
final class SerdeBeans {

    private final ConfigurableListableBeanFactory beans;
    private final Supplier<Map<String, Object>> kafkaConfig;

    SerdeBeans(ConfigurableListableBeanFactory beans, Supplier<Map<String, Object>> kafkaConfig) {
        this.beans = beans;
        this.kafkaConfig = kafkaConfig;
    }

    /** The serde that a setting names, as a bean or else as a class. */
    Serde<?> named(String setting, String name, ResolvableType type, boolean key) {
        boolean isBean = beans.containsBean(name);
        Object serde = isBean ? beans.getBean(name) : instantiate(setting, name);
        if (!(serde instanceof Serde<?> found)) {
            throw new StartupException(
                    setting + " names '" + name + "', which is a "
                            + serde.getClass().getName() + ".",
                    "Name a Serde.");
        }
        ResolvableType handled = isBean
                ? handledBy(name)
                : ResolvableType.forInstance(found).as(Serde.class).getGeneric();
        if (!handled.toClass().isAssignableFrom(type.toClass())
                && !type.toClass().isAssignableFrom(handled.toClass())) {
            throw new StartupException(
                    setting + " names '" + name + "', a serde for " + handled + ", but the topic is used with " + type
                            + ".",
                    "Name a serde for " + type + ", or change the type.");
        }
        if (!isBean) {
            found.configure(kafkaConfig.get(), key);
        }
        return found;
    }

    /** The name of the {@code Serde<T>} bean for exactly this type. */
    Optional<String> forType(String topic, ResolvableType type) {
        List<String> names = Stream.of(beans.getBeanNamesForType(Serde.class))
                .filter(name -> handledBy(name).resolve() != null && Types.same(handledBy(name), type))
                .filter(this::isDefaultCandidate)
                .toList();
        if (names.size() < 2) {
            return names.stream().findFirst();
        }
        Object preferred = beans.getBeanProvider(ResolvableType.forClassWithGenerics(Serde.class, type))
                .getIfUnique();
        // Spring also counts a raw Serde as a match, which says nothing about the type that it handles.
        return Optional.of(names.stream()
                .filter(name -> get(name).equals(preferred))
                .findFirst()
                .orElseThrow(() -> new StartupException(
                        "The topic '" + topic + "' needs a serde for " + type + ", and there are several: " + names
                                + ".",
                        "Mark one @Primary, or name one in tributary.topics[" + topic
                                + "].key-serde or .value-serde.")));
    }

    Serde<?> get(String name) {
        return beans.getBean(name, Serde.class);
    }

    private boolean isDefaultCandidate(String name) {
        return !beans.containsBeanDefinition(name)
                || !(beans.getMergedBeanDefinition(name) instanceof AbstractBeanDefinition definition)
                || definition.isDefaultCandidate();
    }

    private ResolvableType handledBy(String bean) {
        return Types.ofBean(beans, bean).as(Serde.class).getGeneric();
    }

    private Object instantiate(String setting, String name) {
        try {
            return BeanUtils.instantiateClass(ClassUtils.forName(name, beans.getBeanClassLoader()));
        } catch (ClassNotFoundException | BeanInstantiationException ex) {
            throw new StartupException(
                    setting + " names '" + name
                            + "', which is neither a bean nor a class with a constructor without arguments.",
                    "Name a Serde class in full, or a Serde bean. "
                            + StartupException.oneOf(List.of(beans.getBeanNamesForType(Serde.class))),
                    ex);
        }
    }
}
