package io.tributary.serde.internal.json;

import io.tributary.internal.Types;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.SerializableString;
import tools.jackson.core.TreeNode;
import tools.jackson.core.json.UTF8StreamJsonParser;
import tools.jackson.core.sym.PropertyNameMatcher;
import tools.jackson.core.type.ResolvedType;
import tools.jackson.core.type.TypeReference;
import tools.jackson.core.util.JsonParserDelegate;

/** A parser whose every move goes through {@link #nextToken()} or {@link #skipChildren()}. Jackson's own would pass most straight to its delegate. */
public abstract class WatchingParser extends JsonParserDelegate {

    private final ObjectReadContext reading;

    protected WatchingParser(JsonParser parser, ObjectReadContext reading) {
        super(parser);
        this.reading = reading;
    }

    /** Its reader says that it has no use for the value of the present name. */
    protected void valueIsUnread() {}

    /** As {@link #nextToken()}, for a reader that expects a name. */
    protected @Nullable JsonToken nextToken(@Nullable SerializableString expected) {
        return nextToken();
    }

    /** The next token of a parser within an object. Comparing bytes with the name that is expected is quicker than looking them up. */
    protected static @Nullable JsonToken advance(JsonParser parser, @Nullable SerializableString expected) {
        if (expected != null && parser instanceof UTF8StreamJsonParser && !parser.hasToken(JsonToken.PROPERTY_NAME)) {
            parser.nextName(expected);
            return parser.currentToken();
        }
        return parser instanceof WatchingParser watching ? watching.nextToken(expected) : parser.nextToken();
    }

    @Override
    public JsonToken nextValue() {
        JsonToken token = nextToken();
        return token == JsonToken.PROPERTY_NAME ? nextToken() : token;
    }

    @Override
    public @Nullable String nextName() {
        return nextToken() == JsonToken.PROPERTY_NAME ? currentName() : null;
    }

    @Override
    public boolean nextName(SerializableString expected) {
        return expected.getValue().equals(nextName());
    }

    @Override
    public int nextNameMatch(PropertyNameMatcher matcher) {
        nextToken();
        return currentNameMatch(matcher);
    }

    @Override
    public int currentNameMatch(PropertyNameMatcher matcher) {
        if (hasToken(JsonToken.PROPERTY_NAME)) {
            return matcher.matchName(currentName());
        }
        return hasToken(JsonToken.END_OBJECT)
                ? PropertyNameMatcher.MATCH_END_OBJECT
                : PropertyNameMatcher.MATCH_ODD_TOKEN;
    }

    @Override
    public <T> T readValueAs(Class<T> type) {
        return reading.readValue(this, type);
    }

    @Override
    public <T> T readValueAs(TypeReference<T> type) {
        return reading.readValue(this, type);
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public <T> T readValueAs(ResolvedType type) {
        return reading.readValue(this, type);
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public <T extends TreeNode> T readValueAsTree() {
        return Types.checked(reading.readTree(this));
    }
}
