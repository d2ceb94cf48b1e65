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

    private static final String TEXT = "plain text";
    private static final String JSON = "JSON ";

    public static KeyForm of(Codec keys, ResolvableType type) {
        Class<?> raw = Types.boxed(type).toClass();
        return new KeyForm(
                switch (keys.origin()) {
                    case APPLICATION -> JsonShape.UNKNOWN + " by the serde " + keys.description();
                    case JSON -> JSON + JsonShape.of(type);
                    case KAFKA ->
                        KafkaSerdes.isRaw(raw)
                                ? JsonShape.UNKNOWN + " as bytes"
                                : Number.class.isAssignableFrom(raw) ? "binary " + raw.getSimpleName() : TEXT;
                });
    }

    /** Whether keys are sure to get other bytes. Plain text can have been a number or an object all along. */
    public boolean isSureToDiffer(KeyForm other) {
        return !equals(other)
                && !(text + other.text).contains(JsonShape.UNKNOWN)
                && !maySpell(other)
                && !other.maySpell(this);
    }

    private boolean maySpell(KeyForm json) {
        return text.equals(TEXT) && json.text.startsWith(JSON) && !json.text.equals(JSON + "text");
    }
}
