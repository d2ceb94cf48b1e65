package io.tributary.serde.internal.json;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.SerializedString;

/** A name that objects of one type have been seen with, and what it means for that type. */
final class FieldName {

    final SerializedString spelling;

    /** That of the field with just this name or alias, or -1. */
    final int number;

    /** The fields that it could stand for otherwise. */
    final List<Integer> resembled;

    /** The name that came after it last time. It is only an expectation, so threads need not agree on it. */
    @Nullable
    FieldName next;

    FieldName(String text, int number, List<Integer> resembled) {
        this.spelling = new SerializedString(text);
        this.number = number;
        this.resembled = resembled;
    }
}
