package io.tributary.serde.internal.state;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.beans.PropertyDescriptor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ReflectionUtils;
import tools.jackson.databind.JsonNode;

/** Compares a value with its copy, field by field. Transient fields are no part of a value. */
final class ValueComparison {

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            ReflectionUtils.doWithFields(
                    type,
                    fields::add,
                    field -> !Modifier.isStatic(field.getModifiers())
                            && !Modifier.isTransient(field.getModifiers())
                            && !field.isSynthetic()
                            && field.trySetAccessible());
            return fields;
        }
    };

    private final boolean exactly;
    private @Nullable Set<Object> entered;

    /** Unless it compares exactly, it trusts {@code equals}, skips what Jackson is told to ignore, and lets order differ. */
    ValueComparison(boolean exactly) {
        this.exactly = exactly;
    }

    /** The first difference, or null if there is none. */
    @SuppressWarnings("ReferenceEquality")
    @Nullable
    String difference(@Nullable Object original, @Nullable Object copy) {
        if (original == copy) {
            return null;
        }
        if (original == null || copy == null) {
            return original == null ? "null comes back as a value" : "a value comes back as null";
        }
        if (original instanceof JsonNode && copy instanceof JsonNode) {
            return original.toString().equals(copy.toString()) ? null : "a JSON tree changes";
        }
        if (original instanceof Map<?, ?> map && copy instanceof Map<?, ?> other) {
            return elements(
                    map.entrySet(),
                    other.entrySet(),
                    map instanceof SortedMap || map instanceof LinkedHashMap,
                    map instanceof SortedMap && !(other instanceof SortedMap));
        }
        if (original instanceof Collection<?> some
                && copy instanceof Collection<?> other
                && (some instanceof Set == other instanceof Set || !exactly)) {
            return elements(
                    some,
                    other,
                    !(some instanceof Set) || some instanceof SortedSet || some instanceof LinkedHashSet,
                    some instanceof SortedSet && !(other instanceof SortedSet));
        }
        if (original instanceof Map.Entry<?, ?> entry && copy instanceof Map.Entry<?, ?> other) {
            String key = difference(entry.getKey(), other.getKey());
            return key != null ? key : difference(entry.getValue(), other.getValue());
        }
        Class<?> type = original.getClass();
        if (type != copy.getClass()) {
            return "a " + type.getName() + " comes back as a " + copy.getClass().getName();
        }
        if (original instanceof Optional<?> optional) {
            return difference(optional.orElse(null), ((Optional<?>) copy).orElse(null));
        }
        if (original instanceof Object[] array) {
            return difference(Arrays.asList(array), Arrays.asList((Object[]) copy));
        }
        if (type.isArray() || original instanceof Enum || type.getName().startsWith("java.")) {
            // Atomic numbers and string builders have no equals of their own.
            boolean same = Objects.deepEquals(original, copy)
                    || ((original instanceof Number || original instanceof CharSequence)
                            && original.toString().equals(copy.toString()));
            return same ? null : "a " + type.getSimpleName() + " changes";
        }
        return !exactly && original.equals(copy) ? null : fields(original, copy);
    }

    private @Nullable String fields(Object original, Object copy) {
        if (!original.getClass().isRecord()) {
            entered = entered != null ? entered : Collections.newSetFromMap(new IdentityHashMap<>());
            if (!entered.add(original)) {
                return null; // a reference back to an object that is being compared
            }
        }
        try {
            for (Field field : FIELDS.get(original.getClass())) {
                String difference = !exactly && isIgnored(field)
                        ? null
                        : difference(ReflectionUtils.getField(field, original), ReflectionUtils.getField(field, copy));
                if (difference != null) {
                    return "in '" + field.getName() + "', " + difference;
                }
            }
            return null;
        } finally {
            if (entered != null) {
                entered.remove(original);
            }
        }
    }

    private @Nullable String elements(
            Collection<?> original, Collection<?> copy, boolean ordered, boolean sortingLost) {
        if (original.size() != copy.size() || (sortingLost && exactly)) {
            return sortingLost ? "a sorted collection comes back unsorted" : "a collection changes its size";
        }
        String inOrder = null;
        Iterator<?> copies = copy.iterator();
        for (Iterator<?> originals = original.iterator(); originals.hasNext() && inOrder == null; ) {
            inOrder = difference(originals.next(), copies.next());
        }
        if (inOrder == null || !(original instanceof Set) || (ordered && exactly)) {
            return inOrder;
        }
        Map<Object, Object> equal = new HashMap<>();
        copy.forEach(element ->
                equal.put(element instanceof Map.Entry<?, ?> entry ? entry.getKey() : element, element));
        for (Object element : original) {
            Object match = equal.get(element instanceof Map.Entry<?, ?> entry ? entry.getKey() : element);
            if (match != null
                    ? difference(element, match) != null
                    : copy.stream().allMatch(other -> difference(element, other) != null)) {
                return match != null ? difference(element, match) : inOrder;
            }
        }
        return null;
    }

    private static boolean isIgnored(Field field) {
        PropertyDescriptor property = BeanUtils.getPropertyDescriptor(field.getDeclaringClass(), field.getName());
        Method getter = property == null ? null : property.getReadMethod();
        JsonIgnoreProperties listed = field.getDeclaringClass().getAnnotation(JsonIgnoreProperties.class);
        return field.isAnnotationPresent(JsonIgnore.class)
                || (getter != null && getter.isAnnotationPresent(JsonIgnore.class))
                || (listed != null && List.of(listed.value()).contains(field.getName()));
    }
}
