package io.tributary.serde.internal;

import io.tributary.internal.StartupException;
import io.tributary.internal.Types;
import io.tributary.internal.settings.Settings;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.serde.TopicSerdes;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.core.ResolvableType;
import tools.jackson.databind.json.JsonMapper;

/** Chooses the serde for a topic and a type, in the order that {@link TopicSerdes} states. */
public final class Codecs implements TopicSerdes {

    private static final Set<Class<?>> KAFKAS_OWN = Set.of(
            String.class,
            byte[].class,
            Bytes.class,
            ByteBuffer.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            UUID.class);

    private final Settings settings;
    private final SerdeBeans beans;
    private final Json json;
    private final Map<String, Codec> chosen = new ConcurrentHashMap<>();

    public Codecs(
            Settings settings,
            ConfigurableListableBeanFactory beans,
            JsonMapper mapper,
            Supplier<Map<String, Object>> kafkaConfig) {
        this.settings = settings;
        this.beans = new SerdeBeans(beans, kafkaConfig);
        this.json = new Json(mapper, settings);
    }

    @Override
    public <T> Serde<T> key(String topic, ParameterizedTypeReference<T> type) {
        return keys(topic, Types.of(type)).asSerde();
    }

    @Override
    public <T> Serde<T> value(String topic, ParameterizedTypeReference<T> type) {
        return values(topic, Types.of(type)).asSerde();
    }

    public Codec keys(String topic, ResolvableType type) {
        return choose(topic, topic, "key-serde", TopicSettings::keySerde, type);
    }

    public Codec values(String topic, ResolvableType type) {
        return choose(topic, topic, "value-serde", TopicSettings::valueSerde, type);
    }

    /** Responses travel through several topics, so a serde that looks at the topic is given one fixed name. */
    public Codec responses(String commandTopic, ResolvableType type) {
        return choose(commandTopic, commandTopic + "-responses", "response-serde", TopicSettings::responseSerde, type);
    }

    /** For values that a step stores and reads back. Fails if their serde could not. */
    public Codec stored(String owner, String changelog, ResolvableType type) {
        if (!KAFKAS_OWN.contains(type.toClass())
                && beans.forType(changelog, type).isEmpty()) {
            String reason = json.whyUnreadable(type);
            if (reason != null) {
                throw new StartupException(
                        owner + " stores values of type " + type + ", but could not read them back: " + reason + ".",
                        "Use a record or another type that Jackson can construct, or declare a Serde bean for it.");
            }
        }
        return new Codec(changelog, Types.checked(byType(changelog, type, false)));
    }

    /** For values that a step both stores and writes to a topic. */
    public Codec storedAndWritten(String owner, String topic, ResolvableType type) {
        return TopicSettings.of(settings, topic).valueSerde() != null
                ? values(topic, type)
                : stored(owner, topic, type);
    }

    /** Whether key bytes of one topic are valid in the other as they are. */
    public boolean keysAreAlike(String topic, String other) {
        return TopicSettings.of(settings, topic).keySerde() == null
                && TopicSettings.of(settings, other).keySerde() == null;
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

    /** Converts a value found in a map or a JSON tree. */
    public Object convert(Object value, ResolvableType type) {
        return type.isInstance(value) ? value : json.convert(value, type);
    }

    private Codec choose(
            String topic,
            String subject,
            String setting,
            Function<TopicSettings, @Nullable String> configured,
            ResolvableType type) {
        String id = "tributary.topics[" + topic + "]." + setting;
        Codec codec = chosen.get(id + type);
        if (codec == null) { // not computeIfAbsent, as a Serde bean may itself ask for a serde
            boolean key = setting.equals("key-serde");
            String name = configured.apply(TopicSettings.of(settings, topic));
            codec = new Codec(
                    subject, Types.checked(name != null ? beans.named(id, name, type, key) : byType(topic, type, key)));
            chosen.put(id + type, codec);
        }
        return codec;
    }

    private Serde<?> byType(String topic, ResolvableType type, boolean key) {
        return beans.forType(topic, type)
                .orElseGet(() ->
                        KAFKAS_OWN.contains(type.toClass()) ? Serdes.serdeFrom(type.toClass()) : json.serde(type, key));
    }
}
