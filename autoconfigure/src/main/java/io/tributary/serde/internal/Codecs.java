package io.tributary.serde.internal;

import io.tributary.internal.StartupException;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.settings.Settings;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.serde.internal.debezium.DebeziumFormat;
import io.tributary.serde.internal.format.Format;
import io.tributary.serde.internal.format.SerdeRequest;
import io.tributary.serde.internal.format.TopicMemory;
import io.tributary.serde.internal.format.TopicWarnings;
import io.tributary.serde.internal.json.JsonSerde;
import io.tributary.serde.internal.json.JsonTextFormat;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.json.JsonMapper;

/** The codecs of each topic, under that topic's settings. */
public final class Codecs {

    private final Settings settings;
    private final SerdeChooser chooser;
    private final TopicMemory memory = new TopicMemory();
    private final Map<Use, Codec> chosen = new ConcurrentHashMap<>();
    private final Map<Use, ResolvableType> types = new ConcurrentHashMap<>();
    private final Map<String, TopicWarnings> warnings = new ConcurrentSkipListMap<>();

    public Codecs(Settings settings, SerdeChooser chooser) {
        this.settings = settings;
        this.chooser = chooser;
    }

    public Codec keys(String topic, ResolvableType type) {
        return cached(
                topic,
                "key",
                type,
                set -> chooser.choose(topic, request(topic, type, true), "key-serde", set.keySerde(), set.format()));
    }

    public Codec values(String topic, ResolvableType type) {
        return cached(
                topic,
                "value",
                type,
                set -> chooser.choose(
                        topic, request(topic, type, false), "value-serde", set.valueSerde(), set.format()));
    }

    /** Responses travel through several topics, so a serde that looks at the topic is given one fixed name. */
    public Codec responses(String commandTopic, ResolvableType type) {
        return cached(
                commandTopic,
                "response",
                type,
                set -> chooser.choose(
                        commandTopic + "-responses",
                        new SerdeRequest(
                                type,
                                false,
                                set.epochUnit(),
                                SerdeRequest.Strictness.AS_CONFIGURED,
                                warnings(commandTopic)),
                        "response-serde",
                        set.responseSerde(),
                        isWritable(commandTopic) ? set.format() : null));
    }

    public RowCodec rows(String topic, ResolvableType type) {
        return new RowCodec(values(topic, type), type.toClass());
    }

    public TableKeys tableKeys(String topic, ResolvableType type) {
        Codec ofTopic = keys(topic, type);
        SerdeRequest request = request(topic, type, true);
        boolean hasFormat = ofTopic.origin() == Codec.Origin.JSON
                && TopicSettings.of(settings, topic).format() != null;
        return new TableKeys(
                request,
                ofTopic,
                hasFormat ? chooser.choose(topic, request, "key-serde", null, JsonTextFormat.NAME) : ofTopic);
    }

    public StoredRows storedRows(String topic, ResolvableType type) {
        return new StoredRows(
                rows(topic, type),
                TopicSettings.of(settings, topic),
                type,
                chooser,
                warnings(topic).muted());
    }

    /** For values that a step stores and reads back. */
    public StateCodecs state() {
        return new StateCodecs(this, chooser, settings);
    }

    /** Fails startup if the topic's format is only for reading. */
    public void requireWritable(TopicUse use) {
        if (!isWritable(use.topic())) {
            throw new StartupException(
                    use.user() + " writes to '" + use.topic() + "', but its format "
                            + TopicSettings.of(settings, use.topic()).format() + " is only for reading.",
                    "Write to another topic, or change " + warnings(use.topic()).setting("format") + ".");
        }
    }

    /** Whether key bytes of one topic are valid in the other as they are. */
    public boolean keysAreAlike(String topic, String other) {
        TopicSettings one = TopicSettings.of(settings, topic);
        TopicSettings two = TopicSettings.of(settings, other);
        return one.keySerde() == null && two.keySerde() == null && Objects.equals(one.format(), two.format());
    }

    /** The keys of a step's sources are compared and passed on as bytes. */
    public void requireAlikeKeys(String user, String topic, String other) {
        TopicSettings one = TopicSettings.of(settings, topic);
        TopicSettings two = TopicSettings.of(settings, other);
        if (!Objects.equals(one.keySerde(), two.keySerde())
                || (one.keySerde() == null && !Objects.equals(one.format(), two.format()))) {
            throw new StartupException(
                    user + " reads '" + topic + "' and '" + other + "', whose keys are written in different ways.",
                    "Give both the same format or the same key-serde. Or have a step copy one of them to a topic that is like the other.");
        }
    }

    /** For topics with the same key serde, or none. */
    public boolean haveSameKeyFormat(String topic, String other) {
        return TopicSettings.of(settings, topic).keySerde() != null || keysAreAlike(topic, other);
    }

    /** Keys of no declared type can only be passed on as bytes. */
    public void requireSameKeySerde(String user, String topic, String other) {
        if (!Objects.equals(
                TopicSettings.of(settings, topic).keySerde(),
                TopicSettings.of(settings, other).keySerde())) {
            throw new StartupException(
                    user + " passes key bytes from '" + topic + "' to '" + other
                            + "', which have different key serdes.",
                    "Declare the key type, with a BiFunction or a ValueJoinerWithStreamAndMappedKey, or set the same key-serde for both topics.");
        }
    }

    /** Keys of no declared type can only be looked up by their bytes, which under a format would miss rows that exist. */
    public void requireComparableKeyBytes(String user, String topic, String table) {
        requireSameKeySerde(user, topic, table);
        for (String one : List.of(topic, table)) {
            TopicSettings set = TopicSettings.of(settings, one);
            if (set.format() != null && set.keySerde() == null) {
                throw new StartupException(
                        user + " looks up the keys of '" + topic + "' without knowing their type, but '" + one
                                + "' has the format " + set.format()
                                + ", in which one key can be written in several ways.",
                        "Declare the key type, with a ValueJoinerWithStreamAndMappedKey, or set mappedKey.");
            }
        }
    }

    /** Converts a value found in a map, a JSON tree or an Avro record. */
    public Function<Object, Object> converter(ResolvableType type) {
        JsonMapper mapper = chooser.mappers()
                .forRequest(new SerdeRequest(
                        type, true, null, SerdeRequest.Strictness.AS_CONFIGURED, new TopicWarnings("")));
        JavaType target = JsonSerde.javaType(mapper, type);
        return value -> type.isInstance(value) ? value : mapper.convertValue(value, target);
    }

    /** What counts and logs a record of a table or an aggregate that has no key, given its value. */
    public Consumer<byte @Nullable []> keylessRows(String topic) {
        String name = TopicSettings.of(settings, topic).format();
        TopicWarnings of = warnings(topic);
        Format format = name == null ? null : chooser.format(name, of);
        return value -> {
            if (format != null && value != null && format.isTruncate(value)) {
                of.truncated();
            } else {
                of.add(
                        TopicWarnings.Reason.NO_KEY,
                        () -> "has a row without a key, which is left out. Have its producer set a key");
            }
        };
    }

    public TopicWarnings warnings(String topic) {
        return warnings.computeIfAbsent(topic, unused -> {
            if (!hasCapturedRows(topic)) {
                return new TopicWarnings(topic);
            }
            memory.expectNotes();
            return new TopicWarnings(topic, reason -> memory.markWrong(topic, reason));
        });
    }

    public TopicMemory memory() {
        return memory;
    }

    /** A new one for each task that keeps the topic's rows, or null if equal keys always have equal bytes. */
    public @Nullable RowIdentity rowIdentity(String topic) {
        return hasCapturedRows(topic) && TopicSettings.of(settings, topic).keySerde() == null
                ? new RowIdentity(topic, memory)
                : null;
    }

    private boolean hasCapturedRows(String topic) {
        TopicSettings set = TopicSettings.of(settings, topic);
        return DebeziumFormat.NAME.equals(set.format()) && set.kind() != TopicSettings.Kind.EVENTS;
    }

    /** Those of every topic that has a serde. */
    public Collection<TopicWarnings> warnings() {
        return warnings.values();
    }

    /** The serde that each use of a topic got. */
    public Map<Use, String> descriptions() {
        Map<Use, String> descriptions = new TreeMap<>(Comparator.comparing(Use::toString));
        chosen.forEach((use, codec) -> descriptions.put(use, codec.description()));
        return descriptions;
    }

    /** The types that a topic's keys or values have been asked for as. */
    public List<ResolvableType> typesOf(String topic, boolean key) {
        return types.entrySet().stream()
                .filter(use -> use.getKey().topic().equals(topic)
                        && use.getKey().part().equals(key ? "key" : "value"))
                .map(Map.Entry::getValue)
                .sorted(Comparator.comparing(ResolvableType::toString))
                .toList();
    }

    /** Writes what the topic's own codec reads, also where its format is only for reading. It does not count as a use of the topic. */
    public Codec forTests(String topic, ResolvableType type, boolean key, boolean writing) {
        TopicSettings set = TopicSettings.of(settings, topic);
        return chooser.choose(
                topic,
                request(topic, type, key),
                key ? "key-serde" : "value-serde",
                key ? set.keySerde() : set.valueSerde(),
                writing && !isWritable(topic) ? JsonTextFormat.NAME : set.format());
    }

    /** For a key whose type nothing declares: as its topic's serde or format reads it, and otherwise as text. */
    public Codec anyKeys(String topic) {
        TopicSettings set = TopicSettings.of(settings, topic);
        return keys(
                topic,
                ResolvableType.forClass(set.keySerde() != null || set.format() != null ? Object.class : String.class));
    }

    private boolean isWritable(String topic) {
        String format = TopicSettings.of(settings, topic).format();
        return format == null || chooser.format(format, warnings(topic)).isWritable();
    }

    private SerdeRequest request(String topic, ResolvableType type, boolean key) {
        TopicSettings set = TopicSettings.of(settings, topic);
        return new SerdeRequest(
                type,
                key,
                set.epochUnit(),
                set.strict() ? SerdeRequest.Strictness.STRICT : SerdeRequest.Strictness.AS_CONFIGURED,
                warnings(topic));
    }

    private Codec cached(String topic, String part, ResolvableType type, Function<TopicSettings, Codec> choice) {
        Use use = new Use(topic, part, type.toString());
        Codec codec = chosen.get(use);
        if (codec == null) { // not computeIfAbsent, as a Serde bean may itself ask for a serde
            codec = choice.apply(TopicSettings.of(settings, topic));
            chosen.put(use, codec);
            types.put(use, type);
        }
        return codec;
    }

    /**
     * A topic's keys, values or responses as one type.
     *
     * @param part {@code key}, {@code value} or {@code response}
     */
    public record Use(String topic, String part, String type) {}
}
