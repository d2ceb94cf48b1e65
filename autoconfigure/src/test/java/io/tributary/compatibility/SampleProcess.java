package io.tributary.compatibility;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.Broker;
import io.tributary.testing.Jvm;
import java.io.File;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.springframework.util.function.ThrowingSupplier;

/** The sample as a process, from a class path that {@code .ci/compatibility} has unpacked. */
final class SampleProcess implements AutoCloseable {

    private final HttpClient http = HttpClient.newHttpClient();
    private final int port = Broker.freePort();
    private final Jvm jvm;

    /** The application's classes and its libraries each come from the build {@code release-1}, {@code release-2} or {@code current}. */
    SampleProcess(String classes, String libraries, String broker, Path state) {
        Path builds = Path.of("..", "target", "compatibility");
        assertThat(builds).as("what .ci/compatibility builds").isDirectory();
        jvm = new Jvm(
                "sample-" + classes + "-on-" + libraries,
                builds.resolve(classes + "/BOOT-INF/classes") + File.pathSeparator
                        + builds.resolve(libraries + "/BOOT-INF/lib") + "/*",
                List.of("-Xmx512m", "-XX:TieredStopAtLevel=1"),
                "io.tributary.sample.OrderServiceApplication",
                List.of(
                        "--server.port=" + port,
                        "--spring.kafka.bootstrap-servers=" + broker,
                        "--spring.kafka.streams.state-dir=" + state,
                        "--tributary.joins.with-customer.wait-for=1h"));
        jvm.awaitOutput("Started OrderServiceApplication");
    }

    /** The status and the body, with single quotes for double ones both ways. Headers are names and values in turn. */
    String call(String request, String body, String... headers) {
        String[] parts = request.split(" ", 2);
        HttpRequest.Builder builder = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + parts[1]))
                .method(parts[0], HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                .header("Content-Type", "application/json")
                .timeout(Duration.ofSeconds(60));
        HttpRequest built = (headers.length == 0 ? builder : builder.headers(headers)).build();
        HttpResponse<String> response = ThrowingSupplier.of(
                        () -> http.send(built, HttpResponse.BodyHandlers.ofString()))
                .get();
        return response.statusCode() + " " + response.body().replace('"', '\'');
    }

    void awaitGet(String path, String expected) {
        eventually(() -> assertThat(call("GET " + path, "")).contains(expected));
    }

    void stop() {
        jvm.stop();
    }

    String output() {
        return jvm.output();
    }

    @Override
    public void close() {
        try (jvm) {
            jvm.stop();
        }
    }
}
