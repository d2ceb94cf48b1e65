package io.tributary.view;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetters;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.DriverTopics;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Waits;
import io.tributary.view.internal.Views;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ViewModelTests {

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("model.seeds", 3));
    }

    /** An order is run when it comes, and whatever the tables have changed when the timer does. */
    @ParameterizedTest
    @MethodSource("seeds")
    void eachRecordIsTheNextDifferenceOfARecomputation(long seed) {
        ViewModel model = new ViewModel(seed);
        DriverTopics topics = new DriverTopics();
        Random random = new Random(seed);
        Map<String, String> written = new HashMap<>();
        try (Driver driver = topics.drive(model.configure(App.offline(ModelSteps.class)))) {
            int read = 0;
            for (int count = 0; count < 400; count++) {
                boolean waits = random.nextInt(3) == 0;
                List<String> run = waits
                        ? ViewModel.keys().toList()
                        : Stream.ofNullable(model.change(senderTo(driver))).toList();
                driver.advance(Duration.ofMillis(waits ? 200 : 0));
                List<String> expected = new ArrayList<>();
                for (String key : run) {
                    String document = model.fails(key) ? written.get(key) : ViewModel.json(model.document(key));
                    if (!Objects.equals(written.put(key, document), document)) {
                        expected.add(key + "=" + document);
                    }
                }
                List<Message> all = read(topics, "documents");
                assertThat(all.subList(read, all.size()))
                        .extracting(Message::pair)
                        .containsExactlyInAnyOrderElementsOf(expected);
                read = all.size();
                if (waits) {
                    assertThat(driver.app().bean(DeadLetters.class).find(DeadLetterQuery.all()))
                            .extracting(DeadLetter::keyText)
                            .containsExactlyInAnyOrderElementsOf(
                                    ViewModel.keys().filter(model::fails).toList());
                    assertThat(driver.app().bean(Views.class).figuresOf("withCustomer"))
                            .extracting(Views.Figures::rows, Views.Figures::unmatched)
                            .containsExactly(model.count(false), model.count(true));
                }
            }
            assertThat(read).isGreaterThan(30);
            mendAndCheck(model, driver, topics);
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void withCallsOnOtherThreadsSettlingOutagesAndReplays(long seed) {
        ViewModel model = new ViewModel(seed);
        DriverTopics topics = new DriverTopics();
        Random random = new Random(seed);
        App app = model.configure(
                App.offline(ModelSteps.class),
                "tributary.errors.max-outage=1d",
                "tributary.joins.with-customer.concurrency=" + (seed % 3 == 0 ? 2 : 0),
                "tributary.functions.document.concurrency=" + (seed % 3 == 1 ? 2 : 0),
                "tributary.joins.with-lines.settle=" + (seed % 2 == 0 ? "60ms" : "0s"));
        try (Driver driver = topics.drive(app)) {
            for (int round = 0; round < 4; round++) {
                for (int count = 0; count < 80; count++) {
                    model.index.service.down.set(count % 40 > 25);
                    model.index.refuses = count > 40;
                    model.change(senderTo(driver));
                    driver.advance(Duration.ofMillis(random.nextInt(120)));
                    if (count % 20 == 19) {
                        app.bean(DeadLetters.class).replay(DeadLetterQuery.all());
                    }
                }
                mendAndCheck(model, driver, topics);
            }
            ViewModel.checkSequence(read(topics, "documents"));
        }
    }

    @Test
    @Tag("faults")
    void overSeveralPartitionsWithARebalanceAndChangesWhileDown() {
        Kafka kafka = Kafka.shared();
        ViewModel model = new ViewModel(1);
        String id = Kafka.unique("view");
        kafka.create(
                2,
                Stream.concat(Stream.of("orders"), ViewModel.TABLES.stream())
                        .map(topic -> id + "-" + topic)
                        .toArray(String[]::new));
        ViewModel.Sender sender = (topic, key, value) -> kafka.send(id + "-" + topic, key, value);
        Runnable changes = () -> IntStream.range(0, 100).forEach(count -> model.change(sender));
        Consumer<App> check = app -> {
            model.mend(sender);
            eventually(() -> {
                model.check(topic -> kafka.read(id + "-" + topic));
                assertThat(app.bean(DeadLetters.class).find(DeadLetterQuery.all()))
                        .isEmpty();
            });
        };
        try (App first = model.configure(App.on(kafka, id, ModelSteps.class))
                        .start()
                        .awaitRunning();
                App second = model.configure(App.on(kafka, id, ModelSteps.class))) {
            changes.run();
            check.accept(first);
            second.start();
            changes.run();
            second.awaitRunning();
            first.close();
            changes.run();
            check.accept(second);
            second.close();
            IntStream.range(0, 100).forEach(count -> model.changeTable(sender));
            check.accept(first.start());
            eventually(() -> assertThat(first.bean(Views.class).figuresOf("withCustomer"))
                    .isEqualTo(new Views.Figures(model.count(false), model.count(true), 0)));
            ViewModel.checkSequence(kafka.read(id + "-documents"));
        }
    }

    private static void mendAndCheck(ViewModel model, Driver driver, DriverTopics topics) {
        model.index.service.down.set(false);
        model.index.refuses = false;
        model.mend(senderTo(driver));
        DeadLetters letters = driver.app().bean(DeadLetters.class);
        Waits.patiently().pollInterval(Duration.ofMillis(1)).untilAsserted(() -> {
            driver.advance(Duration.ofMillis(200));
            letters.replay(DeadLetterQuery.all().step("save"));
            assertThat(Stream.of("withCustomer", "withLines", "document", "save")
                            .mapToLong(step -> driver.app().stats(step).held().sum())
                            .sum())
                    .isZero();
            assertThat(letters.find(DeadLetterQuery.all())).isEmpty();
            model.check(topic -> read(topics, topic));
        });
    }

    private static ViewModel.Sender senderTo(Driver driver) {
        return (topic, key, value) -> driver.send("app-" + topic, key, value);
    }

    private static List<Message> read(DriverTopics topics, String topic) {
        return topics.all("app-" + topic).stream().map(Message::of).toList();
    }
}
