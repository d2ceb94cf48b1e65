package io.tributary.autoconfigure;

import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.LazyInitializationExcludeFilter;
import org.springframework.util.ReflectionUtils;

/** Under lazy initialization, keeps eager the beans that add to the topology or declare topics, as later is too late. */
final class EagerBeans implements LazyInitializationExcludeFilter {

    /** By name, as Kafka Streams may be absent. */
    private static final Set<String> DECLARING = Set.of(
            "org.apache.kafka.streams.StreamsBuilder",
            "io.tributary.table.GlobalTables",
            "io.tributary.topology.Steps",
            "io.tributary.serde.TopicSerdes",
            "io.tributary.command.CommandClients");

    @Override
    public boolean isExcluded(String name, BeanDefinition definition, Class<?> type) {
        Method factory = definition instanceof RootBeanDefinition root ? root.getResolvedFactoryMethod() : null;
        if (name.equals("defaultKafkaStreamsBuilder")
                || (factory != null && (takesDeclaring(factory) || isOurs(factory.getDeclaringClass())))) {
            return true;
        }
        try {
            List<Boolean> found = new ArrayList<>();
            ReflectionUtils.doWithFields(
                    type, field -> found.add(DECLARING.contains(field.getType().getName())));
            ReflectionUtils.doWithMethods(type, method -> found.add(takesDeclaring(method)));
            return found.contains(true)
                    || Stream.of(type.getDeclaredConstructors()).anyMatch(EagerBeans::takesDeclaring);
        } catch (IllegalStateException | LinkageError needsAbsentClass) {
            return false;
        }
    }

    private static boolean isOurs(Class<?> configuration) {
        return configuration.getPackageName().equals(EagerBeans.class.getPackageName());
    }

    private static boolean takesDeclaring(Executable code) {
        return Stream.of(code.getParameterTypes()).map(Class::getName).anyMatch(DECLARING::contains);
    }
}
