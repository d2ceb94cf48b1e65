package io.tributary.serde.internal.json;

import io.tributary.serde.internal.format.SerdeRequest;
import io.tributary.serde.internal.format.TopicWarnings;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.JacksonSerializable;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.TypeSerializer;
import tools.jackson.databind.type.TypeFactory;

/** JSON for one type. */
public final class JsonSerde implements Serde<Object> {

    private static final int FRAME_BYTES = 5;

    private final ObjectReader reader;
    private final ObjectReader guessing;
    private final Function<Object, byte[]> writer;
    private final TopicWarnings warnings;
    private final @Nullable Siblings siblings;

    public JsonSerde(JsonMapper mapper, ResolvableType type, TopicWarnings warnings) {
        this(mapper, type, warnings, null);
    }

    /** For a topic. A value that is another record of the same sealed type is read as null, but not one that has been stored. */
    public JsonSerde(JsonMapper mapper, SerdeRequest request) {
        this(
                mapper,
                request.type(),
                request.warnings(),
                request.key() || request.isStored()
                        ? null
                        : Siblings.of(request.type().toClass(), mapper));
    }

    private JsonSerde(JsonMapper mapper, ResolvableType type, TopicWarnings warnings, @Nullable Siblings siblings) {
        this.siblings = siblings;
        JavaType javaType = javaType(mapper, type);
        this.reader = mapper.readerFor(javaType).withAttribute(TopicWarnings.class, warnings);
        this.guessing = reader.withAttribute(Guess.class, true);
        this.writer = writer(mapper, javaType);
        this.warnings = warnings;
    }

    @Override
    public Serializer<Object> serializer() {
        return (topic, value) -> value == null ? null : writer.apply(value);
    }

    @Override
    public Deserializer<Object> deserializer() {
        return (topic, bytes) -> bytes == null ? null : read(bytes);
    }

    public boolean isSibling(byte[] bytes) {
        return siblings != null && siblings.include(bytes);
    }

    public byte[] write(Object value) {
        return writer.apply(value);
    }

    public @Nullable Object read(byte[] bytes) {
        try {
            return isSibling(bytes) ? null : read(with -> with.readValue(bytes));
        } catch (JacksonException ex) {
            rejectFrame(bytes);
            throw withField(ex);
        }
    }

    public @Nullable Object read(JsonNode tree) {
        return readTree(tree, UnaryOperator.identity());
    }

    /** Reads with an attribute set, for the deserializers of a dialect. */
    public @Nullable Object read(JsonNode tree, Object attribute) {
        return readTree(tree, with -> with.withAttribute(attribute, true));
    }

    /** A parser for a format to put its own in front of. */
    public JsonParser parser(byte[] bytes, int start, int end) {
        return guessing.createParser(bytes, start, end - start);
    }

    /** Reads in one pass. Null if the value must be read in another way, which will also tell what is wrong with it. */
    public @Nullable Object attempt(JsonParser parser) {
        try {
            return siblings == null ? guessing.readValue(parser) : null;
        } catch (RuntimeException | Guess leftToTheOtherWay) {
            return null;
        }
    }

    private @Nullable Object read(Function<ObjectReader, @Nullable Object> reading) {
        try {
            return reading.apply(guessing);
        } catch (Guess doubtful) {
            return reading.apply(reader);
        }
    }

    private @Nullable Object readTree(JsonNode tree, UnaryOperator<ObjectReader> dialect) {
        try {
            return siblings != null && siblings.include(tree)
                    ? null
                    : read(with -> dialect.apply(with).readValue(tree));
        } catch (JacksonException ex) {
            throw withField(ex);
        }
    }

    /** Throws if the bytes start as a schema registry's serializer starts them: a zero, then a schema's id. */
    public void rejectFrame(byte[] bytes) {
        if (bytes.length >= FRAME_BYTES && bytes[0] == 0) {
            throw DatabindException.from(
                    (JsonParser) null,
                    "This is not JSON text: it starts with a zero byte, as does a schema registry's five-byte frame (here with schema id "
                            + ByteBuffer.wrap(bytes).getInt(1) + "). Name that registry's serde in "
                            + warnings.setting("value-serde") + " or .key-serde");
        }
    }

    /** Built from the parts, as a type that came through a type variable has no {@link Type} of its own. */
    public static JavaType javaType(JsonMapper mapper, ResolvableType type) {
        TypeFactory factory = mapper.getTypeFactory();
        if (type.isArray()) {
            return factory.constructArrayType(javaType(mapper, type.getComponentType()));
        }
        if (!type.hasGenerics() || type.getType() instanceof Class) {
            return factory.constructType(type.toClass());
        }
        return factory.constructParametricType(
                type.toClass(),
                Stream.of(type.getGenerics())
                        .map(part -> javaType(mapper, part))
                        .toArray(JavaType[]::new));
    }

    /** The cause is only attached, since a dead letter shows the innermost message and this one must be it. */
    private static JacksonException withField(JacksonException failure) {
        StringBuilder path = new StringBuilder();
        for (JacksonException.Reference part : failure.getPath()) {
            path.append(part.getPropertyName() != null ? "." + part.getPropertyName() : "[" + part.getIndex() + "]");
        }
        if (path.isEmpty()
                || !(failure instanceof MismatchedInputException || failure instanceof StreamReadException)) {
            return failure;
        }
        JacksonException named = MismatchedInputException.from(
                null,
                failure instanceof MismatchedInputException mismatch ? mismatch.getTargetType() : Object.class,
                "Field '" + path.substring(path.charAt(0) == '.' ? 1 : 0) + "': " + failure.getOriginalMessage());
        named.addSuppressed(failure);
        return named;
    }

    private static Function<Object, byte[]> writer(JsonMapper mapper, JavaType type) {
        boolean holdsOthers = type.isContainerType() || type.isReferenceType();
        if (type.isFinal() && !holdsOthers) {
            return mapper.writerFor(type)::writeValueAsBytes;
        }
        ObjectWriter writer = mapper.writer();
        return holdsOthers ? value -> writer.writeValueAsBytes(new Contents(type, value)) : writer::writeValueAsBytes;
    }

    /**
     * A container at the root. Given its declared type, Jackson would write each element as the declared class and drop
     * a subclass's fields; given none, it would drop the elements' type ids.
     */
    private static final class Contents extends JacksonSerializable.Base {

        private final JavaType type;
        private final Object value;

        Contents(JavaType type, Object value) {
            this.type = type;
            this.value = value;
        }

        @Override
        public void serialize(JsonGenerator generator, SerializationContext context) {
            context.findTypedValueSerializer(type, true).serialize(value, generator, context);
        }

        @Override
        public void serializeWithType(JsonGenerator generator, SerializationContext context, TypeSerializer unused) {
            serialize(generator, context);
        }
    }
}
