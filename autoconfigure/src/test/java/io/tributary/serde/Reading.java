package io.tributary.serde;

import static io.tributary.testing.Json.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tributary.internal.Text;
import io.tributary.serde.internal.Codecs;
import io.tributary.serde.internal.format.TopicWarnings;
import io.tributary.testing.App;
import io.tributary.testing.Message;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.springframework.context.annotation.Bean;
import org.springframework.core.ParameterizedTypeReference;

/** The serdes of one topic, {@code t}, under some settings. */
final class Reading implements AutoCloseable {

    private final App app;

    /** A setting that does not start with {@code spring.} is the topic's. */
    Reading(String... settings) {
        app = App.offline(InUse.class)
                .with(Stream.of(settings)
                        .map(setting -> setting.startsWith("spring.") ? setting : "tributary.topics.t." + setting)
                        .toArray(String[]::new))
                .start();
    }

    <T> T value(Class<T> type, String text) {
        return serdes().value("t", type).deserializer().deserialize("t", Message.bytes(json(text)));
    }

    <T> T key(Class<T> type, String text) {
        return serdes().key("t", type).deserializer().deserialize("t", Message.bytes(json(text)));
    }

    /** The message that a dead letter would have. */
    String refusal(Class<?> type, String text) {
        Throwable thrown = catchThrowable(() -> value(type, text));
        assertThat(thrown).as("refusal of " + text).isNotNull();
        return Text.cause(thrown);
    }

    <T> String write(ParameterizedTypeReference<T> type, T value) {
        return Message.text(serdes().value("t", type).serializer().serialize("t", value))
                .replace('"', '\'');
    }

    long warnings(TopicWarnings.Reason reason) {
        return app.bean(Codecs.class).warnings("t").counts().get(reason);
    }

    TopicSerdes serdes() {
        return app.bean(TopicSerdes.class);
    }

    Codecs codecs() {
        return app.bean(Codecs.class);
    }

    @Override
    public void close() {
        app.close();
    }

    static class InUse {

        @Bean
        List<Serde<String>> inUse(TopicSerdes serdes) {
            return List.of(serdes.key("t", String.class));
        }
    }
}
