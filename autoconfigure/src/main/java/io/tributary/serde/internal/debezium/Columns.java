package io.tributary.serde.internal.debezium;

import io.tributary.internal.Types;
import java.util.List;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.jackson.JsonNodeDeserializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.type.ArrayType;
import tools.jackson.databind.type.CollectionType;
import tools.jackson.databind.type.MapType;

/** Puts a {@link Column} in front of the deserializer of every type. */
final class Columns extends ValueDeserializerModifier {
    private static final long serialVersionUID = 1L;

    private Columns() {}

    /** @param parsesTrees whether text that is JSON becomes a tree when it is read as a {@link JsonNode} */
    static JacksonModule module(boolean parsesTrees) {
        SimpleModule module = new SimpleModule("tributary-debezium").setDeserializerModifier(new Columns());
        // Jackson shows no modifier the deserializers of its trees.
        for (Class<?> tree :
                parsesTrees ? List.of(JsonNode.class, ObjectNode.class, ArrayNode.class) : List.<Class<?>>of()) {
            module.addDeserializer(
                    Types.<Class<Object>>checked(tree),
                    new Column(JsonNodeDeserializer.getDeserializer(tree), Declared.TREE));
        }
        return module;
    }

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier type, ValueDeserializer<?> standard) {
        return new Column(standard, Declared.of(type.getBeanClass(), standard));
    }

    @Override
    public ValueDeserializer<?> modifyEnumDeserializer(
            DeserializationConfig config,
            JavaType type,
            BeanDescription.Supplier description,
            ValueDeserializer<?> standard) {
        return new Column(standard, Declared.OWN);
    }

    @Override
    public ValueDeserializer<?> modifyArrayDeserializer(
            DeserializationConfig config,
            ArrayType type,
            BeanDescription.Supplier description,
            ValueDeserializer<?> standard) {
        return new Column(
                standard,
                type.hasRawClass(byte[].class) || type.hasRawClass(char[].class) ? Declared.SCALAR : many(config));
    }

    @Override
    public ValueDeserializer<?> modifyCollectionDeserializer(
            DeserializationConfig config,
            CollectionType type,
            BeanDescription.Supplier description,
            ValueDeserializer<?> standard) {
        return new Column(standard, many(config));
    }

    @Override
    public ValueDeserializer<?> modifyMapDeserializer(
            DeserializationConfig config,
            MapType type,
            BeanDescription.Supplier description,
            ValueDeserializer<?> standard) {
        return new Column(standard, Declared.OBJECT);
    }

    private static Declared many(DeserializationConfig config) {
        return config.isEnabled(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY) ? Declared.OWN : Declared.MANY;
    }
}
