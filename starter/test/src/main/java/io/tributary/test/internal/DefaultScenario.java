package io.tributary.test.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.internal.Types;
import io.tributary.replay.internal.LetterService;
import io.tributary.replay.internal.ReplayTopics;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.Codecs;
import io.tributary.test.Scenario;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** Turns objects into records and back, by the plan's own types and serdes. */
final class DefaultScenario implements Scenario {
    private static final Logger log = LoggerFactory.getLogger(DefaultScenario.class);

    private final Map<String, Boolean> keysAreObjects = new ConcurrentHashMap<>();
    private final Application application;
    private final Engine engine;
    private final Set<String> seenLetters = ConcurrentHashMap.newKeySet();

    DefaultScenario(Application application, Engine engine) {
        this.application = application;
        this.engine = engine;
    }

    void begin() {
        seenLetters.clear();
        keysAreObjects.clear();
        engine.begin();
    }

    /** A test that has failed is told of the letters too, as they are often the cause. */
    void end(@Nullable Throwable failure) {
        try {
            List<DeadLetter> unseen = openLetters().stream()
                    .filter(letter -> !seenLetters.contains(letter.id()))
                    .toList();
            AssertionError error = new AssertionError(
                    "The test ends with dead letters that it has not looked at with scenario.deadLetters():"
                            + unseen.stream()
                                    .limit(20)
                                    .map(letter -> "\n  " + letter + "\n    " + Text.line(letter.keyText()) + " = "
                                            + Text.line(letter.valueText()))
                                    .collect(Collectors.joining()));
            if (!unseen.isEmpty() && failure == null) {
                throw error;
            }
            if (!unseen.isEmpty() && failure != null) {
                failure.addSuppressed(error);
            }
        } finally {
            engine.end();
        }
    }

    List<DeadLetter> seen(List<DeadLetter> letters) {
        letters.forEach(letter -> seenLetters.add(letter.id()));
        return letters;
    }

    @Override
    public Scenario send(ProducerRecord<?, ?> record) {
        String topic = known(record.topic());
        Headers headers = HeaderSets.copyOf(record.headers());
        byte[] key = encode(topic, record.key(), true, headers);
        noteKey(topic, key);
        engine.send(new ProducerRecord<>(
                topic, null, record.timestamp(), key, encode(topic, record.value(), false, headers), headers));
        return this;
    }

    @Override
    public Scenario sendRaw(String topic, @Nullable String key, @Nullable String value) {
        byte[] bytes = key == null ? null : key.getBytes(UTF_8);
        noteKey(topic, bytes);
        engine.send(new ProducerRecord<>(known(topic), bytes, value == null ? null : value.getBytes(UTF_8)));
        return this;
    }

    @Override
    public <V> List<V> values(String topic, Class<V> type) {
        Codec values = reader(known(topic), type, false);
        return engine.recordsOf(topic).stream()
                .map(record -> Types.<V>checked(values.decode(record.value(), HeaderSets.copyOf(record.headers()))))
                .toList();
    }

    @Override
    public <K, V> List<ConsumerRecord<K, V>> records(String topic, Class<K> keyType, Class<V> valueType) {
        Codec keys = reader(known(topic), keyType, true);
        Codec values = reader(topic, valueType, false);
        return engine.recordsOf(topic).stream()
                .map(record -> new ConsumerRecord<>(
                        topic,
                        record.partition(),
                        record.offset(),
                        record.timestamp(),
                        record.timestampType(),
                        -1,
                        -1,
                        Types.<K>checked(keys.decode(record.key(), HeaderSets.copyOf(record.headers()))),
                        Types.<V>checked(values.decode(record.value(), HeaderSets.copyOf(record.headers()))),
                        record.headers(),
                        Optional.empty()))
                .toList();
    }

    @Override
    public List<@Nullable String> texts(String topic) {
        return engine.recordsOf(known(topic)).stream()
                .<@Nullable String>map(record -> record.value() == null ? null : new String(record.value(), UTF_8))
                .toList();
    }

    @Override
    public Scenario advance(Duration time) {
        Assert.isTrue(!time.isNegative(), "Time cannot go back");
        engine.advance(time);
        return this;
    }

    @Override
    public List<DeadLetter> deadLetters() {
        return seen(openLetters());
    }

    private void noteKey(String topic, byte @Nullable [] key) {
        if (key == null || key.length == 0) {
            return;
        }
        boolean isObject = key[0] == '{';
        Boolean before = keysAreObjects.put(topic, isObject);
        if (before != null && before != isObject) {
            log.warn(
                    "The topic '{}' has got one key as a JSON object and another as a bare value. A view or an aggregate takes {\"id\":1} and 1 for two rows. Keep to either send or sendRaw for a topic.",
                    topic);
        }
    }

    private List<DeadLetter> openLetters() {
        return engine.recordsOf(application.bean(ReplayTopics.class).deadLetters())
                        .isEmpty()
                ? List.of()
                : application.bean(LetterService.class).find(DeadLetterQuery.all());
    }

    private String known(String topic) {
        Set<String> topics = application.topics();
        Assert.isTrue(
                topics.contains(topic),
                () -> "The application has no topic '" + topic + "'. " + StartupException.oneOf(topics));
        return topic;
    }

    private byte @Nullable [] encode(String topic, @Nullable Object value, boolean key, Headers headers) {
        return value == null
                ? null
                : application
                        .bean(Codecs.class)
                        .forTests(
                                topic,
                                declared(
                                        topic,
                                        value.getClass(),
                                        key,
                                        type -> type.toClass().isInstance(value)),
                                key,
                                true)
                        .encode(value, headers);
    }

    private Codec reader(String topic, Class<?> wanted, boolean key) {
        Class<?> boxed = ClassUtils.resolvePrimitiveIfNecessary(wanted);
        return application
                .bean(Codecs.class)
                .forTests(
                        topic,
                        declared(
                                topic,
                                boxed,
                                key,
                                type -> boxed.isAssignableFrom(type.toClass()) || type.toClass() == Object.class),
                        key,
                        false);
    }

    /** Where the steps declare no type, as for the keys that they only pass on, any will do. */
    private ResolvableType declared(String topic, Class<?> given, boolean key, Predicate<ResolvableType> fits) {
        List<ResolvableType> types = application.bean(Codecs.class).typesOf(topic, key);
        ResolvableType type = types.isEmpty()
                ? ResolvableType.forClass(given)
                : types.stream()
                        .filter(fits)
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException("The topic '" + topic + "' has no "
                                + (key ? "keys" : "values") + " of type " + given.getName() + ". "
                                + StartupException.oneOf(types.stream()
                                        .map(ResolvableType::toString)
                                        .toList()) + " For plain text, use sendRaw or texts."));
        return type.toClass() == Object.class ? ResolvableType.forClass(given) : type;
    }
}
