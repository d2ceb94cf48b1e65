package io.tributary.plan.internal.path;

import static java.util.Objects.requireNonNullElse;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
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
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;

/** A dotted path into a value, checked against the value's type. A null along the way gives null. */
public final class PropertyPath {

    private static final boolean HAS_AVRO =
            ClassUtils.isPresent("org.apache.avro.generic.GenericRecord", PropertyPath.class.getClassLoader());

    private final List<Function<Object, @Nullable Object>> hops = new ArrayList<>();
    private ResolvableType type;

    /** {@code error} makes the error from the problem and the remedy. */
    public PropertyPath(String path, ResolvableType root, BiFunction<String, String, StartupException> error) {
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
    public ResolvableType type() {
        return isText(type.toClass()) ? ResolvableType.forClass(String.class) : Types.boxed(type);
    }

    /** Whether only a record can tell what the path leads to. */
    public boolean isUntyped() {
        return type.toClass() == Object.class
                || JsonNode.class.isAssignableFrom(type.toClass())
                || (HAS_AVRO && AvroRecords.isGeneric(type.toClass()));
    }

    public @Nullable Object read(Object root) {
        Object value = root;
        for (int hop = 0; hop < hops.size() && value != null; hop++) {
            value = hops.get(hop).apply(value);
        }
        return value != null && !(value instanceof String) && isText(value.getClass()) ? value.toString() : value;
    }

    /** Avro's strings are a {@link CharSequence} of its own, which equals no string and which no serde for one takes. */
    private static boolean isText(Class<?> type) {
        return type == CharSequence.class || (HAS_AVRO && AvroRecords.isText(type));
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

    /** Matches names as typed JSON does: an exact one, or else the only one that differs just in case, "_" and "-". */
    private static @Nullable Object entry(Object container, String name) {
        Object found;
        if (container instanceof JsonNode node) {
            found = node.has(name) ? node.get(name) : inexact(node.properties(), name);
        } else {
            Map<?, ?> map =
                    container instanceof Map<?, ?> given ? given : HAS_AVRO ? AvroRecords.fields(container) : Map.of();
            found = map.containsKey(name) ? map.get(name) : inexact(map.entrySet(), name);
        }
        return found instanceof JsonNode node && node.isNull() ? null : found;
    }

    private static @Nullable Object inexact(Set<? extends Map.Entry<?, ?>> entries, String name) {
        String folded = Text.folded(name);
        List<Map.Entry<?, ?>> matches = new ArrayList<>();
        for (Map.Entry<?, ?> entry : entries) {
            String key = String.valueOf(entry.getKey());
            if (key.equals(name)) {
                return entry.getValue(); // the key is not a String, as in Avro's maps
            }
            if (Text.folded(key).equals(folded)) {
                matches.add(entry);
            }
        }
        if (matches.size() > 1) {
            throw new RecordFailure(
                    DeadLetterReason.UNREADABLE_RECORD,
                    Text.line("The fields '" + matches.get(0).getKey() + "' and '"
                            + matches.get(1).getKey() + "' could both be '" + name + "'"),
                    null,
                    null);
        }
        return matches.isEmpty() ? null : matches.get(0).getValue();
    }
}
