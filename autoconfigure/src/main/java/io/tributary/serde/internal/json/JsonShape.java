package io.tributary.serde.internal.json;

import java.util.HashSet;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsonFormatVisitors.JsonFormatVisitorWrapper;
import tools.jackson.databind.jsonFormatVisitors.JsonIntegerFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonNumberFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonObjectFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonStringFormatVisitor;

/** Describes the JSON that a type of key is written as, with all that decides its bytes and nothing else, such as the name of a class. */
public final class JsonShape extends JsonFormatVisitorWrapper.Base {

    /** Stands where only a value can tell. */
    public static final String UNKNOWN = "?";

    private static final JsonMapper KEYS =
            JsonMappers.keyBuilder(new JsonFactory()).build();

    private final Set<JavaType> enclosing;
    private Object shape = UNKNOWN;

    private JsonShape(Set<JavaType> enclosing) {
        this.enclosing = enclosing;
    }

    public static String of(ResolvableType type) {
        return of(JsonSerde.javaType(KEYS, type), new HashSet<>());
    }

    private static String of(JavaType type, Set<JavaType> enclosing) {
        JsonShape visitor = new JsonShape(enclosing);
        if (type.isConcrete() && !type.isContainerType() && !type.isJavaLangObject() && enclosing.add(type)) {
            KEYS.acceptJsonFormatVisitor(type, visitor);
            enclosing.remove(type);
        }
        return visitor.shape.toString();
    }

    @Override
    public @Nullable JsonStringFormatVisitor expectStringFormat(JavaType type) {
        shape = "text";
        return null;
    }

    @Override
    public @Nullable JsonIntegerFormatVisitor expectIntegerFormat(JavaType type) {
        shape = "number";
        return null;
    }

    @Override
    public @Nullable JsonNumberFormatVisitor expectNumberFormat(JavaType type) {
        shape = "number";
        return null;
    }

    @Override
    public JsonObjectFormatVisitor expectObjectFormat(JavaType type) {
        StringJoiner fields = new StringJoiner(", ", "{", "}");
        shape = fields;
        return new JsonObjectFormatVisitor.Base(getContext()) {
            @Override
            public void property(BeanProperty field) {
                fields.add(field.getName() + ": " + of(field.getType(), enclosing));
            }

            @Override
            public void optionalProperty(BeanProperty field) {
                property(field);
            }
        };
    }
}
