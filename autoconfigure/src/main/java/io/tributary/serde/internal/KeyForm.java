package io.tributary.serde.internal;

import io.tributary.internal.Types;
import io.tributary.serde.internal.json.JsonShape;
import org.springframework.core.ResolvableType;

/**
 * How a topic's keys are written, for a later deploy to compare. State that is stored under a key is lost to that key in another form.
 *
 * @param text is stored, so its wording must never change
 */
public record KeyForm(String text) {

    public static final KeyForm UNKNOWN = new KeyForm(JsonShape.UNKNOWN);

    public static KeyForm of(Codec keys, ResolvableType type) {
        Class<?> raw = Types.boxed(type).toClass();
        return new KeyForm(
                switch (keys.origin()) {
                    case APPLICATION -> JsonShape.UNKNOWN + " by the serde " + keys.description();
                    case JSON -> "JSON " + JsonShape.of(type);
                    case KAFKA ->
                        KafkaSerdes.isRaw(raw)
                                ? JsonShape.UNKNOWN + " as bytes"
                                : Number.class.isAssignableFrom(raw) ? "binary " + raw.getSimpleName() : "plain text";
                });
    }

    /** Whether this form and another one that is certain give different bytes if their texts differ. */
    public boolean isCertain() {
        return !text.contains(JsonShape.UNKNOWN);
    }
}
