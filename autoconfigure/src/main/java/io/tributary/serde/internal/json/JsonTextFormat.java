package io.tributary.serde.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.serde.internal.format.Format;
import io.tributary.serde.internal.format.SerdeRequest;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.StringUtils;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/** {@code format: json}: numbers and strings are JSON text too, and not in Kafka's own forms. */
public record JsonTextFormat(JsonMappers mappers) implements Format {

    public static final String NAME = "json";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Serde<Object> serde(SerdeRequest request) {
        JsonSerde json = new JsonSerde(mappers.forRequest(request), request);
        Class<?> type = request.type().toClass();
        if (!BeanUtils.isSimpleValueType(type)) {
            return json;
        }

        return Serdes.serdeFrom(
                json.serializer(), (topic, bytes) -> bytes == null ? null : readScalar(json, type, bytes));
    }

    /** The text of a scalar that is written without quotes, as {@code c-1} or a UUID often is. */
    private static JsonNode bare(JsonSerde json, byte[] bytes) {
        json.rejectFrame(bytes);
        try {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return StringNode.valueOf(
                    StringUtils.trimLeadingCharacter(text, '\uFEFF').strip());
        } catch (CharacterCodingException ex) {
            throw new SerializationException("Found binary data, but the topic's format expects UTF-8 text");
        }
    }

    /** Reads a number, a string or the like, with or without quotes. */
    public static @Nullable Object readScalar(JsonSerde json, Class<?> type, byte[] bytes) {
        if (CharSequence.class.isAssignableFrom(type)) {
            // A number or an object is kept as it is written, so only quoted text and null go through the parser.
            String text = bare(json, bytes).asString();
            if (!text.startsWith("\"") && !text.equals("null")) {
                return text;
            }
        }
        try {
            return json.read(bytes);
        } catch (StreamReadException notJson) {
            return json.read(bare(json, bytes));
        }
    }
}
