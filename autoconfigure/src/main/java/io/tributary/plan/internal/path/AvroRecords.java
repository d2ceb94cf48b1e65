package io.tributary.plan.internal.path;

import java.util.HashMap;
import java.util.Map;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/** Lets a path through Avro's generic types. Avro is optional, so this class is used only if it is present. */
final class AvroRecords {

    private AvroRecords() {}

    /** Whether only a record's schema tells its fields. A generated class has getters. */
    static boolean isGeneric(Class<?> type) {
        return type == GenericRecord.class || type == IndexedRecord.class || type == GenericData.Record.class;
    }

    static boolean isText(Class<?> type) {
        return type == Utf8.class || type == GenericData.EnumSymbol.class;
    }

    /** Empty for anything but a record. */
    static Map<String, @Nullable Object> fields(Object container) {
        Map<String, @Nullable Object> fields = new HashMap<>();
        if (container instanceof IndexedRecord record) {
            record.getSchema().getFields().forEach(field -> fields.put(field.name(), record.get(field.pos())));
        }
        return fields;
    }
}
