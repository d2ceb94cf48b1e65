package io.tributary.serde.internal;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.internal.Types;
import io.tributary.serde.TopicSerdes;
import io.tributary.serde.internal.format.Format;
import io.tributary.serde.internal.format.SerdeRequest;
import io.tributary.serde.internal.format.TopicWarnings;
import io.tributary.serde.internal.json.JsonMappers;
import io.tributary.serde.internal.json.JsonSerde;
import io.tributary.serde.internal.json.JsonTextFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Chooses the serde for a topic and a type, in the order that {@link TopicSerdes} states. */
public final class SerdeChooser {

    private final SerdeBeans beans;
    private final JsonMappers mappers;
    private final Map<String, Format> formats = new TreeMap<>();

    public SerdeChooser(
            ConfigurableListableBeanFactory beans,
            Supplier<Map<String, Object>> kafkaConfig,
            JsonMappers mappers,
            List<Format> formats) {
        this.beans = new SerdeBeans(beans, kafkaConfig);
        this.mappers = mappers;
        formats.forEach(format -> this.formats.put(format.name(), format));
    }

    /**
     * Either name is null if the topic does not set it.
     *
     * @param subject the topic's name as the serde is told it
     * @param setting the setting that can name the serde
     */
    Codec choose(
            String subject,
            SerdeRequest request,
            String setting,
            @Nullable String serdeName,
            @Nullable String formatName) {
        Format format = formatName == null ? null : format(formatName, request.warnings());
        Class<?> type = request.type().toClass();
        if (serdeName != null) {
            Serde<?> named = beans.named(request.warnings().setting(setting), serdeName, request.type(), request.key());
            return new Codec(subject, Types.checked(named), Codec.Origin.APPLICATION, serdeName);
        }
        if (format != null && !KafkaSerdes.isRaw(type)) {
            return new Codec(subject, format.serde(request), Codec.Origin.JSON, format.name());
        }
        // Avro declares its strings as CharSequence, and a key of that type is mostly written without quotes.
        return byType(
                subject,
                request,
                () -> type == CharSequence.class
                        ? format(JsonTextFormat.NAME, request.warnings()).serde(request)
                        : new JsonSerde(mappers.forRequest(request), request));
    }

    /** A bean for the type, or Kafka's own serde, or else the given one for JSON. */
    Codec byType(String subject, SerdeRequest request, Supplier<Serde<Object>> json) {
        Class<?> type = request.type().toClass();
        return beans.forType(subject, request.type())
                .map(name -> new Codec(subject, Types.checked(beans.get(name)), Codec.Origin.APPLICATION, name))
                .orElseGet(() -> KafkaSerdes.has(type)
                        ? new Codec(subject, KafkaSerdes.watching(request), Codec.Origin.KAFKA, "kafka")
                        : new Codec(subject, json.get(), Codec.Origin.JSON, JsonTextFormat.NAME));
    }

    Format format(String name, TopicWarnings topic) {
        Format format = formats.get(name);
        if (format == null) {
            throw new StartupException(
                    topic.setting("format") + " cannot be \"" + Text.line(name) + "\".",
                    StartupException.oneOf(formats.keySet()));
        }
        return format;
    }

    JsonMappers mappers() {
        return mappers;
    }
}
