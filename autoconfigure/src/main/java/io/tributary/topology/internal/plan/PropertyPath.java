package io.tributary.topology.internal.plan;

import static java.util.Objects.requireNonNullElse;

import io.tributary.internal.StartupException;
import io.tributary.internal.Types;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;

/** A dotted path into a value, checked against the value's type. A null along the way gives null. */
final class PropertyPath {

    private final List<Function<Object, @Nullable Object>> hops = new ArrayList<>();
    private ResolvableType type;

    /** @param error makes the error from the problem and the remedy */
    PropertyPath(String path, ResolvableType root, BiFunction<String, String, StartupException> error) {
        type = root;
        for (String segment : path.split("\\.", -1)) {
            String name = segment.strip();
            if (name.isEmpty()) {
                throw error.apply("which has an empty part.", "Write property names with one dot between them.");
            }
            if (Map.class.isAssignableFrom(type.toClass())) {
                hops.add(value -> entry(value, name));
                type = ResolvableType.forType(
                        requireNonNullElse(type.asMap().getGeneric(1).resolve(), Object.class));
            } else if (isUntyped()) {
                hops.add(value -> entry(value, name));
            } else {
                addProperty(name, error);
            }
        }
    }

    /** The type at the end of the path. */
    ResolvableType type() {
        return Types.boxed(type);
    }

    /** Whether only a record can tell what the path leads to. */
    boolean isUntyped() {
        return type.toClass() == Object.class || JsonNode.class.isAssignableFrom(type.toClass());
    }

    @Nullable
    Object read(Object root) {
        Object value = root;
        for (int hop = 0; hop < hops.size() && value != null; hop++) {
            value = hops.get(hop).apply(value);
        }
        return value;
    }

    private void addProperty(String name, BiFunction<String, String, StartupException> error) {
        Map<String, Member> properties = propertiesOf(type.toClass());
        Member member = properties.get(name);
        if (member instanceof Method method) {
            ReflectionUtils.makeAccessible(method);
            hops.add(value -> ReflectionUtils.invokeMethod(method, value));
            type = ResolvableType.forType(method.getGenericReturnType(), type.as(method.getDeclaringClass()));
        } else if (member instanceof Field field) {
            ReflectionUtils.makeAccessible(field);
            hops.add(value -> ReflectionUtils.getField(field, value));
            type = ResolvableType.forType(field.getGenericType(), type.as(field.getDeclaringClass()));
        } else {
            throw error.apply("but " + type + " has no such property.", StartupException.oneOf(properties.keySet()));
        }
    }

    /** Later entries win, so an accessor is preferred to a field. */
    private static Map<String, Member> propertiesOf(Class<?> type) {
        Map<String, Member> properties = new HashMap<>();
        if (BeanUtils.isSimpleValueType(type)) {
            return properties;
        }
        ReflectionUtils.doWithFields(
                type,
                field -> properties.putIfAbsent(field.getName(), field),
                field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic() && field.trySetAccessible());
        for (Method method : type.getMethods()) {
            if (method.getParameterCount() > 0
                    || method.isBridge()
                    || Modifier.isStatic(method.getModifiers())
                    || method.getDeclaringClass() == Object.class) {
                continue;
            }
            String bare = method.getName().replaceFirst("^(get|is)(?=[A-Z])", "");
            if (type.isInterface() || properties.containsKey(method.getName())) {
                properties.put(method.getName(), method);
            }
            if (!bare.equals(method.getName())) {
                properties.put(StringUtils.uncapitalizeAsProperty(bare), method);
            }
        }
        return properties;
    }

    /** Ignores letter case if no name matches exactly, as typed JSON does. */
    private static @Nullable Object entry(Object container, String name) {
        Object found = container instanceof JsonNode node
                ? node.get(name)
                : container instanceof Map<?, ?> map ? map.get(name) : null;
        if (found == null) {
            Set<? extends Map.Entry<?, ?>> entries = container instanceof JsonNode node
                    ? node.properties()
                    : container instanceof Map<?, ?> map ? map.entrySet() : Set.of();
            for (Map.Entry<?, ?> entry : entries) {
                if (name.equalsIgnoreCase(String.valueOf(entry.getKey()))) {
                    found = entry.getValue();
                }
            }
        }
        return found instanceof JsonNode node && node.isNull() ? null : found;
    }
}
