package io.tributary.serde.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.internal.Text;
import io.tributary.serde.internal.format.SerdeRequest;
import io.tributary.serde.internal.format.TopicWarnings;
import io.tributary.serde.internal.json.JsonSerde;
import io.tributary.serde.internal.json.JsonTextFormat;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ReflectionUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.StringNode;

/** Reads the keys that Connect's converters write, as a record or as the value of their one column. */
final class ConnectKeys {

    private static final Pattern ONE_COLUMN =
            Pattern.compile("(?s)Struct\\{(\\w+)=((?!.*,\\w+=|\\[B@|java\\.nio\\.).*)\\}");
    private static final Pattern OBJECT = Pattern.compile("\uFEFF?\\s*\\{");

    private final JsonSerde json;
    private final Class<?> type;
    private final boolean isScalar;
    private final boolean hasId;
    private final TopicWarnings warnings;

    ConnectKeys(JsonSerde json, SerdeRequest request) {
        this.json = json;
        this.type = request.type().toClass();
        this.isScalar = BeanUtils.isSimpleValueType(type);
        this.hasId = ReflectionUtils.findField(type, "id") != null
                || type == Object.class
                || Map.class.isAssignableFrom(type)
                || JsonNode.class.isAssignableFrom(type);
        this.warnings = request.warnings();
    }

    @Nullable
    Object read(byte[] bytes) {
        json.rejectFrame(bytes);
        String text = new String(bytes, UTF_8);
        if (text.startsWith("Struct{")) {
            return readStruct(text);
        }
        if (isScalar && !OBJECT.matcher(text).lookingAt()) {
            Object bare = JsonTextFormat.readScalar(json, type, bytes);
            LeftOut.requireNone("key", StringNode.valueOf(String.valueOf(bare)));
            return bare;
        }
        return read(ConnectRecord.parse(bytes).converted());
    }

    /** Connect's {@code StringConverter} escapes nothing, so only a key of one column can be read for sure. */
    private @Nullable Object readStruct(String text) {
        Matcher column = ONE_COLUMN.matcher(text);
        if (column.matches() && type != Object.class) {
            return read(JsonNodeFactory.instance.objectNode().put(column.group(1), column.group(2)));
        }
        String problem =
                "has keys from Connect's StringConverter that cannot be taken apart. Give the connector key.converter=org.apache.kafka.connect.json.JsonConverter";
        if (!type.isAssignableFrom(String.class)) {
            throw new SerializationException("The topic " + problem);
        }
        warnings.add(TopicWarnings.Reason.LOOKS_LIKE_TEXT, () -> problem);
        return text;
    }

    private @Nullable Object read(JsonNode key) {
        LeftOut.requireNone("key", key);
        JsonNode id = documentId(key);
        if (id != null) {
            return json.read(
                    isScalar || (!hasId && ExtendedJson.plain(id).isObject())
                            ? id
                            : JsonNodeFactory.instance.objectNode().set("id", id),
                    Column.IN_DOCUMENT);
        }
        if (isScalar && key.isObject() && key.size() != 1) {
            throw new SerializationException(
                    "Found a key with the fields " + Text.line(key.propertyNames()) + ", but expected one "
                            + type.getSimpleName() + ". Declare a record with these fields as the key type");
        }
        return json.read(isScalar && key.isObject() ? key.values().iterator().next() : key);
    }

    /** MongoDB's connector writes a document's id as JSON, in the text of the key's only field. A number there reads as any other text does. */
    private @Nullable JsonNode documentId(JsonNode key) {
        String text = key.size() == 1 ? key.path("id").stringValue("") : "";
        if (!text.startsWith("\"") && !text.startsWith("{")) {
            return null;
        }
        try {
            JsonNode id = ConnectRecord.tree(text);
            return isScalar && ExtendedJson.plain(id).isObject() ? null : id;
        } catch (JacksonException plainText) {
            return null;
        }
    }
}
