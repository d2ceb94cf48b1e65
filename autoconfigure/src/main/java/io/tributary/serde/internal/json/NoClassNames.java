package io.tributary.serde.internal.json;

import io.tributary.table.internal.index.Validity;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DatabindContext;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.jsontype.PolymorphicTypeValidator;

/** Keeps a record from having a class loaded by name. The type always comes from the bean. */
final class NoClassNames extends PolymorphicTypeValidator.Base {

    private static final long serialVersionUID = 1L;

    @Override
    public Validity validateSubClassName(DatabindContext context, JavaType base, String name) {
        return Validity.DENIED;
    }

    /** For a field of type {@code Class}. */
    static final class AsValue extends ValueDeserializer<Class<?>> {

        @Override
        public Class<?> deserialize(JsonParser parser, DeserializationContext context) {
            return context.reportInputMismatch(Class.class, "A record may not name a class");
        }
    }
}
