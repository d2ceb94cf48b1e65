package io.tributary.plan.internal.path;

import io.tributary.internal.Text;
import io.tributary.internal.Types;
import io.tributary.plan.internal.StepBean;
import io.tributary.serde.internal.Codecs;
import java.util.function.Function;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/**
 * Picks a key out of a record, by a property path or a {@link KeyValueMapper} bean.
 *
 * @param type the type of the keys that it picks
 * @param recordKeyType the type of record key that it needs, if any
 */
public record KeySelector(ResolvableType type, @Nullable ResolvableType recordKeyType, Factory factory) {

    /** Makes the mapper for one stream task. */
    public interface Factory {

        /** The mapper, for which {@code beans} gives the task's instance of a bean */
        KeyValueMapper<Object, Object, Object> create(Function<String, Object> beans, Codecs codecs);
    }

    /** An attribute of the annotation, and its value. */
    public record Attribute(String name, @Nullable String value) {

        public Attribute {
            value = Text.orNull(value);
        }
    }

    /**
     * Null if neither attribute is set. The record's key type and the wanted type are null where the bean does not
     * declare them.
     */
    public static @Nullable KeySelector of(
            StepBean bean,
            Attribute path,
            Attribute mapper,
            @Nullable ResolvableType key,
            ResolvableType value,
            @Nullable ResolvableType wanted) {
        if (path.value() != null && mapper.value() != null) {
            throw bean.invalid("has both " + path.name() + " and " + mapper.name() + ".", "Keep one of them.");
        }
        if (path.value() != null) {
            return ofPath(bean, "has " + path.name() + " \"" + path.value() + "\", ", path.value(), value, wanted);
        }
        return mapper.value() == null ? null : ofMapper(bean, mapper.name(), mapper.value(), key, value, wanted);
    }

    private static KeySelector ofPath(
            StepBean bean, String subject, String text, ResolvableType value, @Nullable ResolvableType wanted) {
        PropertyPath path = new PropertyPath(text, value, (problem, remedy) -> bean.invalid(subject + problem, remedy));
        if (path.isUntyped()) {
            ResolvableType type = wanted != null ? wanted : ResolvableType.forClass(String.class);
            return new KeySelector(type, null, (beans, codecs) -> {
                Function<Object, Object> converter = codecs.converter(type);
                return (key, record) -> {
                    Object found = path.read(record);
                    return found == null ? null : converter.apply(found);
                };
            });
        }
        if (wanted != null && !wanted.isAssignableFrom(path.type())) {
            throw bean.invalid(
                    subject + "which is of type " + path.type() + ", but its type arguments call for a key of type "
                            + wanted + ".",
                    "Change one of the two types, or convert the key in a KeyValueMapper bean.");
        }
        return new KeySelector(
                wanted != null ? wanted : path.type(), null, (beans, codecs) -> (key, record) -> path.read(record));
    }

    private static KeySelector ofMapper(
            StepBean bean,
            String attribute,
            String name,
            @Nullable ResolvableType key,
            ResolvableType value,
            @Nullable ResolvableType wanted) {
        ResolvableType mapper = bean.collaborator(attribute, name, KeyValueMapper.class);
        if ((key != null && !mapper.getGeneric(0).isAssignableFrom(key))
                || !mapper.getGeneric(1).isAssignableFrom(value)
                || (wanted != null && !wanted.isAssignableFrom(mapper.getGeneric(2)))) {
            throw bean.invalid(
                    "has " + attribute + " \"" + name + "\", a " + mapper + ", whose types do not fit.",
                    "Declare it as KeyValueMapper<" + (key != null ? key : mapper.getGeneric(0)) + ", " + value + ", "
                            + (wanted != null ? wanted : mapper.getGeneric(2)) + ">.");
        }
        // A mapper that takes any key does not say how to decode one.
        ResolvableType recordKey = mapper.getGeneric(0).toClass() == Object.class ? null : mapper.getGeneric(0);
        return new KeySelector(wanted != null ? wanted : mapper.getGeneric(2), recordKey, (beans, codecs) -> {
            KeyValueMapper<Object, Object, Object> own = Types.checked(beans.apply(name));
            return recordKey != null ? own : (any, record) -> own.apply(UndeclaredKey.decoded(any), record);
        });
    }
}
