package io.tributary.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.tributary.function.StreamFunction;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.http.HttpHeaders;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.util.Assert;

/** Two instances behind a proxy that takes turns, with the CSRF token in a cookie; and one on WebFlux. */
@EmbeddedKafka(partitions = 1)
@ExtendWith(OutputCaptureExtension.class)
class ConsoleIncidentTests {

    private static final String PAGE = "/actuator/tributaryconsole";

    private final String id = "app" + Long.toHexString(System.nanoTime());
    private final List<ConfigurableApplicationContext> instances = new CopyOnWriteArrayList<>();
    private final Browser page = new Browser();
    private volatile String droppedAnswers = "none";

    @AfterEach
    void stop() {
        page.close();
        instances.forEach(ConfigurableApplicationContext::close);
    }

    @Test
    void whatIsShownIsWhatIsAskedAboutAndDone(EmbeddedKafkaBroker broker, CapturedOutput output) throws IOException {
        Stream.of(1, 2).forEach(instance -> start(broker, Servlet.class));
        fail(IntStream.range(0, 30).mapToObj(number -> "k" + number));
        HttpServer proxy = proxy();
        try {
            page.driver.get("http://127.0.0.1:" + proxy.getAddress().getPort() + PAGE);
            page.press("summary", "check step-failed");
            awaitKeys(25, "k29");

            for (String key : List.of("k4", "k5")) {
                page.type("#filters input", key);
                awaitKeys(1, key);
            }
            page.driver.navigate().refresh();
            awaitKeys(1, "k5");
            page.type("#filters input", "");
            page.press(".cause[open] button", "Discard all");
            page.awaitText("#confirm-title", "Discard 30 letters?");
            page.press("#confirm button", "Cancel");

            page.type("#filters input", "k5");
            awaitKeys(1, "k5");
            page.press(".cause[open] button", "Discard all");
            page.awaitText("#confirm", "Step check, reason step-failed, java.lang.IllegalStateException, key k5.");
            confirm("Discard");
            page.awaitText("#outcome", "Discarded 1 letter.");
            assertThat(output.getOut())
                    .containsPattern("discarded 1 of 1 dead letters \\[step check, ids \\[\\d+-\\d+]");

            page.type("#filters input", "");
            page.press(".rows button", "k20");
            page.press("#letter button", "Replay");
            confirm("Replay");
            page.awaitText("#outcome.bad", "0 succeeded, 1 failed again");
            awaitKeys(25, "k20");
            assertThat(page.texts(".rows button"))
                    .filteredOn(row -> row.contains("k20"))
                    .singleElement()
                    .asString()
                    .contains("2 attempts");

            instances.forEach(instance -> instance.getBean(Checks.class).mended = "k1.");
            page.press(".cause[open] button", "Replay all");
            confirm("Replay");
            page.awaitText("#outcome.bad", "Replayed 29 letters: 10 succeeded, 19 failed again, 0 still waiting.");

            page.awaitText("#open", "19 open");
            page.press(".cause[open] button", "Discard all");
            droppedAnswers = "discard";
            confirm("Discard");
            page.awaitText("#outcome", "19 of 19 letters closed, 0 still open");
        } finally {
            proxy.stop(0);
        }
    }

    @Test
    void recordsGoFromAnOpenTabWhenTheAccessDoes(EmbeddedKafkaBroker broker) throws IOException {
        start(broker, Servlet.class);
        fail(Stream.of("secret"));
        HttpServer proxy = proxy();
        try {
            page.driver.get("http://127.0.0.1:" + proxy.getAddress().getPort() + PAGE);
            page.press("summary", "check");
            page.press(".rows button", "secret");
            droppedAnswers = "listing";
            page.awaitText("#no-letters", "the server answered 502");
            start(broker, Servlet.class, "--management.endpoint.tributaryrecords.access=none");
            instances.remove(0).close();

            Browser.eventually(() -> assertThat(page.driver
                            .executeScript(
                                    "return document.querySelector('main').textContent + document.getElementById('letter').textContent")
                            .toString())
                    .contains("Records are not shown")
                    .doesNotContain("secret"));
        } finally {
            proxy.stop(0);
        }
    }

    @Test
    void theTokenReachesThePageOnWebFlux(EmbeddedKafkaBroker broker) {
        start(broker, Reactive.class, "--spring.main.web-application-type=reactive");
        fail(Stream.of("k"));
        page.signIn("http://127.0.0.1:" + port(instances.get(0)) + PAGE);
        page.press("summary", "check");
        page.press(".cause[open] button", "Discard all");
        confirm("Discard");

        page.awaitText("#outcome", "Discarded 1 letter.");
    }

    private void confirm(String verb) {
        page.awaitText("#confirm-title", "?");
        page.press("#confirm button", verb);
    }

    private void awaitKeys(int count, String first) {
        Browser.eventually(() ->
                assertThat(page.texts(".rows code")).hasSize(count).first().isEqualTo(first));
    }

    private void fail(Stream<String> keys) {
        KafkaTemplate<String, byte[]> kafka = instances.get(0).getBean(Checks.class).kafka;
        keys.forEach(key -> kafka.send(id + "-in", key, key.getBytes(UTF_8)).join());
    }

    private void start(EmbeddedKafkaBroker broker, Class<?> security, String... more) {
        instances.add(SpringApplication.run(
                new Class<?>[] {Checks.class, security},
                Stream.concat(
                                Stream.of(more),
                                Stream.of(
                                                "spring.config.name=none",
                                                "spring.application.name=" + id,
                                                "spring.kafka.bootstrap-servers=" + broker.getBrokersAsString(),
                                                "spring.kafka.streams.state-dir=target/state/" + UUID.randomUUID(),
                                                "spring.kafka.producer.value-serializer=org.apache.kafka.common.serialization.ByteArraySerializer",
                                                "spring.sql.init.mode=never",
                                                "logging.level.org.apache.kafka=error",
                                                "server.port=0",
                                                "server.address=127.0.0.1",
                                                "tributary.create-topics=all",
                                                "tributary.errors.replay=true",
                                                "management.endpoints.web.exposure.include=*",
                                                "spring.security.user.name=oncall",
                                                "spring.security.user.password={noop}test",
                                                Stream.of(more).anyMatch(one -> one.contains(".access="))
                                                        ? "unused="
                                                        : "management.endpoint.tributaryrecords.access=unrestricted")
                                        .map(setting -> "--" + setting))
                        .toArray(String[]::new)));
    }

    private static String port(ConfigurableApplicationContext instance) {
        return instance.getEnvironment().getProperty("local.server.port");
    }

    /** It signs each request in, as a gateway does. */
    private HttpServer proxy() throws IOException {
        HttpServer proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 10);
        HttpClient client = HttpClient.newHttpClient();
        AtomicInteger turn = new AtomicInteger();
        proxy.setExecutor(new SimpleAsyncTaskExecutor());
        proxy.createContext("/", exchange -> {
            try (exchange) {
                HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(
                                "http://127.0.0.1:" + port(instances.get(turn.incrementAndGet() % instances.size()))
                                        + exchange.getRequestURI()))
                        .method(
                                exchange.getRequestMethod(),
                                HttpRequest.BodyPublishers.ofByteArray(
                                        exchange.getRequestBody().readAllBytes()))
                        .header("Authorization", "Basic " + HttpHeaders.encodeBasicAuth("oncall", "test", UTF_8));
                Stream.of("Cookie", "Accept", "Content-Type", "X-XSRF-TOKEN")
                        .forEach(name -> exchange.getRequestHeaders()
                                .getOrDefault(name, List.of())
                                .forEach(value -> request.header(name, value)));
                HttpResponse<byte[]> response = client.sendAsync(
                                request.build(), HttpResponse.BodyHandlers.ofByteArray())
                        .join();
                Stream.of("Set-Cookie", "Content-Type")
                        .forEach(name -> response.headers()
                                .allValues(name)
                                .forEach(value -> exchange.getResponseHeaders().add(name, value)));
                boolean isDropped =
                        exchange.getRequestURI().getPath().endsWith(droppedAnswers) && response.statusCode() == 200;
                exchange.sendResponseHeaders(isDropped ? 502 : response.statusCode(), 0);
                exchange.getResponseBody().write(isDropped ? new byte[0] : response.body());
            }
        });
        proxy.start();
        return proxy;
    }

    @EnableAutoConfiguration
    static class Checks {
        final KafkaTemplate<String, byte[]> kafka;
        volatile String mended = "";

        Checks(KafkaTemplate<String, byte[]> kafka) {
            this.kafka = kafka;
        }

        @Bean
        @StreamFunction(from = "${spring.application.name}-in")
        Consumer<String> check() {
            return value -> Assert.state(value.matches(mended), "not yet");
        }
    }

    static class Servlet {
        @Bean
        SecurityFilterChain security(HttpSecurity http) {
            return http.authorizeHttpRequests(requests -> requests.requestMatchers("/error")
                            .permitAll()
                            .anyRequest()
                            .authenticated())
                    .httpBasic(Customizer.withDefaults())
                    .sessionManagement(sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
                    .csrf(csrf -> csrf.spa().sessionAuthenticationStrategy((user, request, response) -> {}))
                    .build();
        }
    }

    static class Reactive {
        @Bean
        SecurityWebFilterChain security(ServerHttpSecurity http) {
            return http.authorizeExchange(exchanges -> exchanges.anyExchange().authenticated())
                    .formLogin(Customizer.withDefaults())
                    .build();
        }
    }
}
