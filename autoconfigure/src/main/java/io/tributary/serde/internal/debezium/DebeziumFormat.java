package io.tributary.serde.internal.debezium;

import io.tributary.serde.internal.format.Format;
import io.tributary.serde.internal.format.SerdeRequest;
import io.tributary.serde.internal.format.TopicWarnings;
import io.tributary.serde.internal.json.JsonMappers;
import io.tributary.serde.internal.json.JsonSerde;
import java.util.function.Function;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import tools.jackson.databind.JsonNode;

/** {@code format: debezium}: Kafka Connect's JSON, with or without its schema, enveloped or flattened. */
public final class DebeziumFormat implements Format {

    public static final String NAME = "debezium";

    private static final String UNIT_REMEDY =
            "give the connector time.precision.mode=isostring or its converter schemas.enable=true";
    private static final JsonMappers.Dialect DIALECT = new JsonMappers.Dialect(UNIT_REMEDY, Columns.module(true));
    private static final JsonMappers.Dialect OF_SECOND_RELEASE =
            new JsonMappers.Dialect(UNIT_REMEDY, Columns.module(false));

    private final JsonMappers mappers;

    public DebeziumFormat(JsonMappers mappers) {
        this.mappers = mappers;
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Serde<Object> serde(SerdeRequest request) {
        JsonSerde json = new JsonSerde(
                mappers.forRequest(request, request.isAsSecondRelease() ? OF_SECOND_RELEASE : DIALECT), request);
        Function<byte[], @Nullable Object> reader =
                request.key() ? new ConnectKeys(json, request)::read : new Values(json, request)::read;
        return Serdes.serdeFrom(
                (topic, value) -> {
                    throw new SerializationException(
                            "The topic '" + topic + "' has format debezium, which is only for reading");
                },
                (topic, bytes) -> bytes == null ? null : reader.apply(bytes));
    }

    @Override
    public boolean isWritable() {
        return false;
    }

    @Override
    public boolean isTruncate(byte[] value) {
        try {
            return ConnectRecord.parse(value).isTruncate();
        } catch (RuntimeException notAnEvent) {
            return false;
        }
    }

    private static final class Values {
        private final JsonSerde json;
        private final SerdeRequest request;
        private final SeenSchemas schemas = new SeenSchemas();
        private final boolean isText;
        private final boolean isScalar;
        private final boolean takesAnyColumn;

        Values(JsonSerde json, SerdeRequest request) {
            Class<?> type = request.type().toClass();
            this.json = json;
            this.request = request;
            this.isText = CharSequence.class.isAssignableFrom(type);
            this.isScalar = BeanUtils.isSimpleValueType(type)
                    || type == Object.class
                    || (request.isAsSecondRelease() && type == JsonNode.class);
            this.takesAnyColumn = isText || type == Object.class || JsonNode.class.isAssignableFrom(type);
        }

        @Nullable
        Object read(byte[] bytes) {
            json.rejectFrame(bytes);
            SeenSchemas.Seen schema = schemas.of(bytes);
            Object plain = readIfPlain(bytes, schema);
            if (plain != null) {
                return plain;
            }
            if (schema != null) {
                return read(schema.parse(bytes));
            }
            ConnectRecord record = ConnectRecord.parse(bytes);
            // The first record with a schema is read as it will be later, since an aggregate reads its rows again.
            SeenSchemas.Seen learned = schemas.learn(bytes, record.schema());
            plain = learned == null ? null : readIfPlain(bytes, learned);
            return plain != null ? plain : read(record);
        }

        private @Nullable Object readIfPlain(byte[] bytes, SeenSchemas.@Nullable Seen schema) {
            return takesAnyColumn || request.isAsSecondRelease() ? null : PlainChange.read(bytes, schema, json);
        }

        private @Nullable Object read(ConnectRecord record) {
            if (record.isTruncate()) {
                request.warnings().truncated();
            } else if (record.lacksDocument()) {
                request.warnings()
                        .add(
                                TopicWarnings.Reason.NO_DOCUMENT,
                                () ->
                                        "has an update without its document, which is read as a delete. That is right if the document has since gone. If every update lacks it, give the connector capture.mode=change_streams_update_full");
                return null;
            }
            JsonNode row = record.row(!request.isAsSecondRelease());
            if (row == null) {
                return null;
            }
            if ((takesAnyColumn || row.isString()) && !request.isAsSecondRelease()) {
                LeftOut.requireNone("value", row);
            }
            boolean isDocument = row.isString()
                    && (record.isEnvelope()
                            || (!isScalar && row.stringValue().stripLeading().startsWith("{")));
            JsonNode whole = isDocument ? ConnectRecord.tree(row.stringValue()) : row;
            return isText && whole.isContainer()
                    ? whole.toString()
                    : isDocument ? json.read(whole, Column.IN_DOCUMENT) : json.read(whole);
        }
    }
}
