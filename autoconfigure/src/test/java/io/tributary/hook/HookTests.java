package io.tributary.hook;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.App;
import io.tributary.testing.Driver;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HookTests {

    private final Books books = new Books();
    private final App app = App.offline(Books.Beans.class).withBean(books);

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void hooksRunInOrderUnderATestDriver(int records) {
        try (Driver driver = app.drive()) {
            IntStream.range(0, records).forEach(index -> driver.send("app-in", "k", "v"));
            assertThat(driver.read("app-out")).hasSize(records);
        }

        books.assertBalanced();
        assertThat(books.events)
                .hasSize(10)
                .startsWith("setup first", "setup second", "setup third")
                .endsWith("cleanup third", "cleanup second", "cleanup first");
    }

    @Test
    void aFailedSetupFailsStartupAndReleasesTheEarlierOnes() {
        books.failing.add("setup second");

        assertThat(app.failure())
                .contains("The setup of hook 'second' failed: no connection", "tributary.hooks.second.config");
        assertThat(books.events).containsExactly("setup first", "cleanup first");
    }

    @Test
    void aFailedCleanupDoesNotStopTheRest() {
        books.failing.addAll(List.of("cleanup second", "cleanup perTask@0_0"));
        app.drive().close();

        assertThat(books.failing).isEmpty();
        books.assertBalanced();
    }

    @Test
    void configurationComesAsAMapOrAType() {
        try (app) {
            app.with(
                            "tributary.hooks.first.config.url=jdbc:x",
                            "tributary.hooks.first.config.pool.max-wait=2s",
                            "tributary.hooks.per-task.config.any=1")
                    .start();
            HookContext context =
                    app.context().getBean("first", Books.Hook.class).context();

            assertThat(context.config()).isEqualTo(Map.of("url", "jdbc:x", "pool.max-wait", "2s"));
            assertThat(context.config(Database.class))
                    .isEqualTo(new Database("jdbc:x", new Pool(Duration.ofSeconds(2))));
            assertThat(context.applicationId()).isEqualTo("app");
            assertThat(app.context()
                            .getBean("third", Books.Hook.class)
                            .context()
                            .config())
                    .isEmpty();
        }
    }

    record Database(String url, Pool pool) {}

    record Pool(Duration maxWait) {}
}
