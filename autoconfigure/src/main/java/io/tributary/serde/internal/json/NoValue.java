package io.tributary.serde.internal.json;

/** What a format puts into a tree where its writer has left a value out. A type that has that field is refused. */
public interface NoValue {
    String refusal();
}
