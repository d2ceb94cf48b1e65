package io.tributary.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.tributary.aggregate.Trades;
import io.tributary.command.CommandHeaders;
import io.tributary.command.Desk;
import io.tributary.deadletter.DeadLetterHeaders;
import io.tributary.deadletter.DeadLetterReason;
import io.tributary.testing.App;
import io.tributary.testing.Kafka;
import io.tributary.testing.Metadata;
import io.tributary.testing.Shop;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.ThrowingSupplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The names that programs and dashboards rely on, as {@code formats/*-names.txt} list what each release added.
 * Later ones may add names, but never lose one or change a default.
 */
class ReleasedNamesBrokerTests {

    @Test
    void propertiesKeepTheirNamesAndDefaults() {
        assertKept("property", Metadata.properties().entrySet().stream().map(Object::toString));
    }

    @Test
    void headersAndReasonsKeepTheirNames() {
        assertKept(
                "header",
                Stream.of(CommandHeaders.class, DeadLetterHeaders.class)
                        .flatMap(type -> Stream.of(type.getFields()))
                        .map(field -> field.getName() + "=" + ReflectionUtils.getField(field, null)));
        assertKept("reason", Stream.of(DeadLetterReason.values()).map(reason -> reason + "=" + reason.headerValue()));
    }

    @Test
    void metersAndEndpointsKeepTheirShape() throws Exception {
        try (App app = App.on(Kafka.shared(), Shop.class, Trades.class, Desk.class)
                .complete()
                .with(
                        "management.endpoints.web.exposure.include=tributary,health",
                        "management.endpoint.health.show-details=always")
                .start()
                .awaitRunning()) {
            Desk.answer(Desk.client(app, app).send("k", new Desk.Ask("hello")));

            assertKept(
                    "meter",
                    app.bean(MeterRegistry.class).getMeters().stream()
                            .map(meter -> meter.getId())
                            .filter(id -> id.getName().startsWith("tributary."))
                            .map(id -> id.getName() + " " + id.getType()
                                    + id.getTags().stream()
                                            .map(tag -> " " + tag.getKey()
                                                    + (Set.of("step", "table", "topic")
                                                                    .contains(tag.getKey())
                                                            ? ""
                                                            : "=" + tag.getValue()))
                                            .collect(Collectors.joining())));
            assertKept("endpoint", leaves("", json(app, "/actuator/tributary")));
            assertKept("health", leaves("", json(app, "/actuator/health").at("/components/tributary")));
        }
    }

    private static JsonNode json(App app, String path) throws Exception {
        return JsonMapper.shared().readTree(app.get(path).body().replace(app.id(), "app"));
    }

    /** Each path with its text, or with its type where the value is a count or the diagram. */
    private static Stream<String> leaves(String path, JsonNode node) {
        if (node.isArray()) {
            return node.valueStream().flatMap(element -> leaves(path + "[]", element));
        }
        if (node.isObject()) {
            return node.propertyStream().flatMap(field -> leaves(path + "/" + field.getKey(), field.getValue()));
        }
        return Stream.of(path + " " + (node.isString() && !path.equals("/diagram") ? node : node.getNodeType()));
    }

    private static void assertKept(String kind, Stream<String> today) {
        List<String> all = today.map(name -> kind + " " + name).toList();

        List<String> released = Stream.of("v1", "v2")
                .map(version -> new ClassPathResource("formats/" + version + "-names.txt"))
                .flatMap(file -> ThrowingSupplier.of(() -> file.getContentAsString(UTF_8))
                        .get()
                        .lines())
                .filter(line -> line.startsWith(kind + " "))
                .toList();
        assertThat(released).isNotEmpty();
        assertThat(all).containsAll(released);
    }
}
