package io.tributary.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.chrome.ChromeDriver;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.test.web.server.LocalManagementPort;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.test.annotation.DirtiesContext;

/** The console in a real browser, behind Spring Security with CSRF protection, on a management port and under a base path. */
@SpringBootTest(
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {
            "spring.kafka.streams.state-dir=target/state/${random.uuid}",
            "sample.demo-data=true",
            "management.server.port=0",
            "management.server.address=127.0.0.1",
            "management.server.base-path=/ops",
            "management.endpoints.web.base-path=/manage",
            "spring.security.user.name=oncall",
            "spring.security.user.password=test"
        })
@EmbeddedKafka
@DirtiesContext
@ExtendWith(OutputCaptureExtension.class)
class ConsoleTests {
    private static final String MARKUP = "<img src=x onerror=window.ran=1><script>window.ran=1</script>";

    @LocalServerPort
    int port;

    @LocalManagementPort
    int managementPort;

    @Autowired
    KafkaTemplate<String, byte[]> kafka;

    private final Browser page = new Browser();
    private final ChromeDriver browser = page.driver;

    @BeforeEach
    void signIn() {
        page.signIn("http://127.0.0.1:" + managementPort + "/ops/manage/tributaryconsole");
        page.awaitText("#condition", "Running");
    }

    @AfterEach
    void quit() {
        page.close();
    }

    @Test
    void aFailureIsUnderstoodMendedAndReplayed(CapturedOutput output) throws IOException {
        mend("Stop the risk service");
        page.awaitText("#troubles", "withRisk has been sitting out an outage");
        page.awaitText("#troubles", "503");
        page.awaitText(".node.down", "withRisk");
        page.press("#graph button", "withRisk");
        Stream.of("concurrency: 32", "Last failure", "Oldest held records", "demo-")
                .forEach(text -> page.awaitText("#step", text));
        page.screenshot("step");
        page.press("#step button", "Close");
        page.awaitText("#graph", "lag ");
        page.press("summary", "withBand miss");
        page.awaitText(".rows", "1 attempt");
        page.screenshot("laptop");
        assertThat(
                        browser.executeScript(
                                "return [...document.querySelectorAll('.node, #scroll, html')].filter(one => one.scrollWidth > one.clientWidth + 1 || one.matches('.node') && one.scrollHeight > one.clientHeight + 1).map(one => one.title || one.id)"))
                .as("clipped")
                .isEqualTo(List.of());
        mend("Start it again");
        page.type("#filters input", " parcel-2 ");
        page.awaitText("#open", "1 of");
        page.press(".rows button", "parcel-2");
        page.awaitText("#letter", "{\"grams\":12002}");
        page.screenshot("letter");
        page.press("#letter button", "Why did this miss?");
        Stream.of("No row of 'bands' matches", "Nearest before", "until=")
                .forEach(text -> page.awaitText("#finding", text));
        page.type("#lookup input[name=key]", "500");
        assertThat(page.texts("#finding")).containsExactly("");
        page.press("#lookup button", "Look up");
        page.awaitText("#finding", "The join finds this now");
        page.type("#filters input", "");
        Browser.eventually(() -> assertThat(page.texts(".rows button")).hasSizeGreaterThan(8));

        mend("Add the missing band");
        page.press(".cause[open] button", "Replay all");
        page.awaitText("#confirm-title", "letters?");
        page.screenshot("confirmation");
        page.press("#confirm button", "Replay");

        page.awaitText("#outcome.good", "succeeded, 0 failed again");
        assertThat(output.getOut()).contains("The user 'oncall' replayed");
    }

    @Test
    void aMissIsExplainedAndARowIsReplayedWithoutForce() {
        page.press("#graph button", "withCustomer");
        page.press("#step button", "Its dead letters");
        page.press("summary", "withCustomer miss");
        page.press(".rows button", "o-4");
        page.press("#letter button", "Why did this miss?");
        page.awaitText("#finding", "no row with this key");

        page.press(".cause[open] button", "Replay all");
        page.awaitText("#confirm-title", "Replay 1 letter?");
        assertThat(page.find("#confirm button", "Replay").isEnabled()).isTrue();
        assertThat(browser.findElement(By.cssSelector("#confirm input")).isDisplayed())
                .isFalse();
    }

    @Test
    void markupStaysTextOnAPhoneInTheDarkAndALostServerIsTold() throws IOException {
        page.screen(390, 844, "dark");
        ProducerRecord<String, byte[]> hostile =
                new ProducerRecord<>("parcels", MARKUP, ("{\"grams\":\"" + MARKUP + "\"}").getBytes(UTF_8));
        hostile.headers().add(MARKUP, MARKUP.getBytes(UTF_8));
        kafka.send(hostile).join();
        page.press("summary", "withBand unreadable-record");
        page.awaitText(".rows", "<img");
        page.screenshot("phone");
        assertThat(browser.executeScript("return document.documentElement.scrollWidth"))
                .isEqualTo(390L);
        page.press(".rows button", "<img");
        page.awaitText("#letter", MARKUP + ": " + MARKUP);
        assertThat(page.texts("#letter").get(0)).doesNotContain("REDACTED", "u000a");
        assertThat(browser.executeScript("return window.ran || document.images.length"))
                .isEqualTo(0L);
        page.press("#letter button", "Discard");
        page.awaitText("#confirm-title", "Discard 1 letter?");
        page.press("#confirm button", "Discard");
        page.awaitText("#outcome", "Discarded 1 letter.");

        page.type("#filters input", "no such key");
        page.awaitText("#no-letters", "No open letter matches");
        browser.executeCdpCommand("Network.enable", Map.of());
        browser.executeCdpCommand("Network.setBlockedURLs", Map.of("urls", List.of("*")));
        page.awaitText("#lost", "The server has been lost");
    }

    @Test
    void aLeftJoinsMissesAndTheOriginsOfAViewAreTold() {
        page.awaitText("#graph .node.table", "2 rows");
        page.press("#graph button", "missed");
        page.awaitText("#step", "withProduct");
        page.press("#step button", "no-such-product");
        page.awaitText("#finding", "no row with this key");
        page.awaitText("#finding", "Green tea");

        page.press("#graph button", "withName");
        page.press("#step button", "Where does a result come from?");
        page.type("#lookup input[name=key]", "o-1", Keys.ENTER);
        page.awaitText("#finding", "withName found c-1 in customers");
        page.awaitText("#finding", "Harbour Cafe");
    }

    @Test
    void anExpiredLoginTakesTheRecordsAway() {
        page.awaitText("#causes", "withBand");
        browser.manage().deleteAllCookies();

        page.awaitText("#lost", "you must sign in again");
        assertThat(page.texts("#causes")).containsExactly("");
    }

    private void mend(String button) {
        String console = browser.getWindowHandle();
        browser.switchTo()
                .newWindow(org.openqa.selenium.WindowType.TAB)
                .get("http://127.0.0.1:" + port + "/index.html");
        page.press("button", button);
        page.awaitText("[role=status]", "done");
        browser.close();
        browser.switchTo().window(console);
    }

    @TestConfiguration
    static class Security {
        @Bean
        SecurityFilterChain security(HttpSecurity http) {
            return http.authorizeHttpRequests(
                            requests -> requests.requestMatchers("/index.html", "/bands/*", "/risk-service")
                                    .permitAll()
                                    .anyRequest()
                                    .authenticated())
                    .formLogin(Customizer.withDefaults())
                    .csrf(csrf -> csrf.ignoringRequestMatchers("/bands/*", "/risk-service"))
                    .build();
        }
    }
}
