package io.tributary.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.support.mapping.DefaultJacksonJavaTypeMapper;

/** Makes and reads record headers. Kafka's own implementation of them is not public. */
public final class HeaderSets {

    private static final Pattern DIGITS = Pattern.compile("[0-9]{1,18}");

    /** Where Spring Kafka names the class of a key. */
    public static final String KEY_TYPE = DefaultJacksonJavaTypeMapper.KEY_DEFAULT_CLASSID_FIELD_NAME;

    /** Where a command handler gives the version of a state. */
    public static final String VERSION = "tributary_version";

    private HeaderSets() {}

    public static Headers empty() {
        return new ProducerRecord<>("", null).headers();
    }

    public static Headers copyOf(Iterable<Header> headers) {
        return new ProducerRecord<>("", null, null, null, null, headers).headers();
    }

    public static byte @Nullable [] bytes(Headers headers, String name) {
        Header header = headers.lastHeader(name);
        return header == null ? null : header.value();
    }

    public static @Nullable String text(Headers headers, String name) {
        byte[] value = bytes(headers, name);
        return value == null ? null : new String(value, UTF_8);
    }

    /** A header of decimal digits, or -1 if it is absent or anything else. */
    public static long number(Headers headers, String name) {
        String text = text(headers, name);
        return text != null && DIGITS.matcher(text.strip()).matches() ? Long.parseLong(text.strip()) : -1;
    }

    /** Replaces the header, or removes it if the value is null. */
    public static void set(Headers headers, String name, @Nullable String value) {
        headers.remove(name);
        if (value != null) {
            headers.add(name, value.getBytes(UTF_8));
        }
    }

    /** Removes the headers in which Spring Kafka names the class of a value. */
    public static void removeValueType(Headers headers) {
        headers.remove(DefaultJacksonJavaTypeMapper.DEFAULT_CLASSID_FIELD_NAME)
                .remove(DefaultJacksonJavaTypeMapper.DEFAULT_CONTENT_CLASSID_FIELD_NAME)
                .remove(DefaultJacksonJavaTypeMapper.DEFAULT_KEY_CLASSID_FIELD_NAME);
    }
}
