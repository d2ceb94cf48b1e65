package io.tributary.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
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

    private ChromeDriver browser;

    @BeforeEach
    void signIn() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(System.getProperty("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(new File(System.getProperty("chromedriver")))
                        .build(),
                options);
        screen(1360, 860, "light");
        browser.get("http://127.0.0.1:" + managementPort + "/ops/manage/tributaryconsole");
        browser.findElement(By.name("username")).sendKeys("oncall");
        browser.findElement(By.name("password")).sendKeys("test", Keys.ENTER);
        awaitText("#condition", "Running");
    }

    @AfterEach
    void quit() {
        browser.quit();
    }

    @Test
    void aFailureIsUnderstoodMendedAndReplayed(CapturedOutput output) throws IOException {
        mend("Stop the risk service");
        awaitText("#troubles", "withRisk has been sitting out an outage");
        awaitText("#graph", "outage");
        awaitText("#graph", "lag ");
        press("summary", "withBand miss");
        awaitText(".rows", "parcel-18");
        screenshot("laptop");
        mend("Start it again");
        press(".rows button", "parcel-2");
        awaitText("#letter", "{\"grams\":12002}");
        screenshot("letter");
        press("#letter button", "Close");

        mend("Add the missing band");
        press(".cause[open] button", "Replay all");
        awaitText("#confirm-title", "letters?");
        screenshot("confirmation");
        press("#confirm button", "Replay");

        awaitText("#outcome", "Replayed");
        assertThat(output.getOut()).contains("The user 'oncall' replayed");
    }

    @Test
    void aMissIsExplainedAndARowIsReplayedWithoutForce() {
        press("#graph button", "withCustomer");
        press("summary", "withCustomer miss");
        press(".rows button", "o-4");
        press("#letter button", "Why did this miss?");
        awaitText("#finding", "no row with this key");

        press(".cause[open] button", "Replay all");
        awaitText("#confirm-title", "Replay 1 letter?");
        assertThat(find("#confirm button", "Replay").isEnabled()).isTrue();
        assertThat(browser.findElement(By.cssSelector("#confirm input")).isDisplayed())
                .isFalse();
    }

    @Test
    void markupStaysTextOnAPhoneInTheDarkAndALostServerIsTold() throws IOException {
        screen(390, 844, "dark");
        ProducerRecord<String, byte[]> hostile =
                new ProducerRecord<>("parcels", MARKUP, ("{\"grams\":\"" + MARKUP + "\"}").getBytes(UTF_8));
        hostile.headers().add(MARKUP, MARKUP.getBytes(UTF_8));
        kafka.send(hostile).join();
        press("summary", "withBand unreadable-record");
        awaitText(".rows", "<img");
        screenshot("phone");
        assertThat(browser.executeScript("return document.documentElement.scrollWidth"))
                .isEqualTo(390L);
        press(".rows button", "<img");
        awaitText("#letter", MARKUP + ": " + MARKUP);
        assertThat(browser.executeScript("return window.ran || document.images.length"))
                .isEqualTo(0L);
        press("#letter button", "Discard");
        awaitText("#confirm-title", "Discard 1 letter?");
        press("#confirm button", "Discard");
        awaitText("#outcome", "Discarded 1 letter.");

        browser.findElement(By.cssSelector("#filters input")).sendKeys("no such key", Keys.ENTER);
        awaitText("#no-letters", "No open letter matches");
        browser.executeCdpCommand("Network.enable", Map.of());
        browser.executeCdpCommand("Network.setBlockedURLs", Map.of("urls", List.of("*")));
        awaitText("#lost", "The server has been lost");
    }

    private void mend(String button) {
        String console = browser.getWindowHandle();
        browser.switchTo()
                .newWindow(org.openqa.selenium.WindowType.TAB)
                .get("http://127.0.0.1:" + port + "/index.html");
        press("button", button);
        awaitText("[role=status]", "done");
        browser.close();
        browser.switchTo().window(console);
    }

    /** By keyboard, which must be enough for everything. */
    private void press(String selector, String text) {
        eventually(() -> find(selector, text).sendKeys(Keys.ENTER));
    }

    private void awaitText(String selector, String text) {
        eventually(() -> find(selector, text));
    }

    private WebElement find(String selector, String text) {
        List<WebElement> all = browser.findElements(By.cssSelector(selector));
        return all.stream()
                .filter(element -> element.getText().contains(text))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No " + selector + " has \"" + text + "\": "
                        + all.stream().map(WebElement::getText).toList()));
    }

    private void screen(int width, int height, String scheme) {
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", width < 500));
        browser.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    private void screenshot(String name) throws IOException {
        Files.write(Path.of("target", "browser", name + ".png"), browser.getScreenshotAs(OutputType.BYTES));
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(45))
                .pollInSameThread()
                .ignoreExceptions()
                .untilAsserted(assertion);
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
