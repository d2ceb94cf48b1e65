package io.tributary.autoconfigure;

import io.tributary.internal.StartupException;
import io.tributary.streams.internal.TributaryStreamsFactoryBean;
import org.apache.kafka.streams.StreamsBuilder;
import org.springframework.aot.AotDetector;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.kafka.annotation.KafkaStreamsDefaultConfiguration;

/** Puts Tributary's subclass in the place of the factory bean that {@code @EnableKafkaStreams} defines. */
final class StreamsFactoryReplacer implements BeanDefinitionRegistryPostProcessor {

    private static final String NAME = KafkaStreamsDefaultConfiguration.DEFAULT_STREAMS_BUILDER_BEAN_NAME;

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        if (AotDetector.useGeneratedArtifacts()) {
            return; // the generated definitions have the subclass already
        }
        if (!KafkaStreamsDefaultConfiguration.class
                .getName()
                .equals(registry.getBeanDefinition(NAME).getFactoryBeanName())) {
            throw new StartupException(
                    "The application defines a bean '" + NAME
                            + "' of its own, so Tributary has nowhere to add its steps.",
                    "Remove that bean, and move its settings into a StreamsBuilderFactoryBeanConfigurer bean.");
        }
        RootBeanDefinition definition = new RootBeanDefinition(TributaryStreamsFactoryBean.class);
        definition.setAutowireMode(AbstractBeanDefinition.AUTOWIRE_CONSTRUCTOR);
        // Otherwise every search by type would create the factory bean to ask it.
        definition.setAttribute(FactoryBean.OBJECT_TYPE_ATTRIBUTE, StreamsBuilder.class);
        registry.removeBeanDefinition(NAME);
        registry.registerBeanDefinition(NAME, definition);
    }
}
