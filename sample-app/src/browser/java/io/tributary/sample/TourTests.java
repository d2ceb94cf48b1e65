package io.tributary.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.test.annotation.DirtiesContext;

/** The tour in the manual, pasted into a shell as one block. */
@SpringBootTest(
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {
            "spring.kafka.streams.state-dir=target/state/${random.uuid}",
            "sample.demo-data=true",
            "spring.datasource.url=jdbc:h2:mem:tour;DB_CLOSE_DELAY=-1;USER=sa"
        })
@EmbeddedKafka
@DirtiesContext
class TourTests {

    @LocalServerPort
    int port;

    @Test
    void allThatItSaysIsSeen() throws Exception {
        String page = Files.readString(Path.of("../docs/getting-started.md"));
        int start = page.indexOf("api() {");
        Process shell = new ProcessBuilder(
                        "bash",
                        "-c",
                        page.substring(start, page.indexOf("```", start)).replace("8080", "" + port))
                .redirectErrorStream(true)
                .start();

        assertThat(new String(shell.getInputStream().readAllBytes(), UTF_8))
                .contains("Market Hall", "not priced yet", "flowchart")
                .doesNotContain("Not seen", "\"status\":4", "\"status\":5");
    }

    @TestConfiguration
    static class Open {
        @Bean
        SecurityFilterChain open(HttpSecurity http) {
            return http.authorizeHttpRequests(requests -> requests.anyRequest().permitAll())
                    .csrf(csrf -> csrf.disable())
                    .build();
        }
    }
}
