package io.tributary.shape;

import static io.tributary.shape.ChainModel.anyRow;
import static io.tributary.shape.ChainModel.apply;
import static io.tributary.shape.ChainModel.labelled;
import static io.tributary.shape.ChainModel.link;
import static io.tributary.shape.ChainModel.name;
import static io.tributary.shape.ChainModel.pairs;
import static io.tributary.shape.ChainModel.settle;
import static io.tributary.shape.ChainModel.some;
import static io.tributary.shape.ChainModel.table;
import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetters;
import io.tributary.shape.Beans.Row;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.DriverTopics;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.util.Assert;

/** Random chains whose steps fail once, fail until they are mended, and sit out outages, against {@link ChainModel}. */
@Tag("long")
class TroubleModelTests {

    private static final String[] ON_EVENTS = {"copy new-key=group", "large", "maybe", "labelled", "split"};
    private static final String[] ON_ROWS = {"copy", "large", "maybe", "labelled"};

    private final Set<String> failedOnce = ConcurrentHashMap.newKeySet();
    private final Set<String> broken = ConcurrentHashMap.newKeySet();
    private volatile String down = "";

    static IntStream seeds() {
        return IntStream.range(0, 15);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyEventComesOutOnceAndThoseThatFailedDoWhenReplayed(int seed) {
        Random random = new Random(seed);
        List<String> chain = retrying(some(random, ON_EVENTS));
        List<Map.Entry<String, Row>> sent = new ArrayList<>();
        List<Map.Entry<String, Row>> sound = new ArrayList<>();
        try (Driver driver = labelled(
                new DriverTopics().drive(troubled(App.offline(Beans.class), link(chain, random, ""))), chain)) {
            for (int count = 0; count < 60; count++) {
                Map.Entry<String, Row> event = event(random, chain, count, sound);
                sent.add(event);
                driver.send("app-in", event.getKey(), json(event.getValue()));
                passTime(driver, chain, random);
            }
            down = "";
            settle(driver, chain);
            List<String> results = new ArrayList<>(driver.pairs("app-out"));
            assertThat(results).as("%s", chain).containsAll(pairs(apply(chain, sound)));

            broken.clear();
            DeadLetters letters = driver.app().bean(DeadLetters.class);
            letters.replay(DeadLetterQuery.all());
            settle(driver, chain);
            results.addAll(driver.pairs("app-out"));

            assertThat(results).as("%s", chain).containsExactlyInAnyOrderElementsOf(pairs(apply(chain, sent)));
            assertThat(letters.find(DeadLetterQuery.all())).isEmpty();
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void rowsKeepTheirOrderThroughRetriesAndOutagesAndNoneIsADeadLetter(int seed) {
        Random random = new Random(seed);
        List<String> calling = retrying(some(random, ON_ROWS));
        List<String> chain = Stream.concat(calling.stream(), Stream.of("sums" + (seed % 2 == 0 ? " emit=latest" : "")))
                .toList();
        Map<String, Row> model = new HashMap<>();
        try (Driver driver = labelled(
                troubled(App.offline(Beans.class), link(chain, random, "")).drive(), chain)) {
            for (int count = 0; count < 80; count++) {
                String key = "k" + random.nextInt(8);
                Row row = random.nextInt(3) == 0 ? null : new Row(anyRow(random).group(), 30 + count);
                model.compute(key, (same, old) -> row);
                driver.send("app-in", key, json(row));
                passTime(driver, calling, random);
            }
            down = "";
            settle(driver, chain);
            driver.run(Duration.ofSeconds(2));

            assertThat(driver.deadLetters()).as("%s", chain).isEmpty();
            assertThat(table(driver.read("app-out")))
                    .as("%s", chain)
                    .containsExactlyInAnyOrderElementsOf(pairs(apply(chain, List.copyOf(model.entrySet()))));
        }
    }

    @Test
    void eventsComeOutOnceThroughARebalanceAndARestartDuringAnOutage() {
        Random random = new Random(1);
        List<String> chain = retrying(List.of("split", "copy new-key=group", "labelled", "large"));
        String[] steps = link(chain, random, "");
        Kafka kafka = Kafka.shared();
        String id = Kafka.unique("model");
        List<Map.Entry<String, Row>> sent = new ArrayList<>();
        Runnable sendSome = () -> IntStream.range(0, 40).forEach(unused -> {
            Map.Entry<String, Row> event = event(random, chain, sent.size(), new ArrayList<>());
            sent.add(event);
            kafka.send(id + "-in", event.getKey(), json(event.getValue()));
        });
        kafka.create(2, id + "-labels");
        ChainModel.LABELS.forEach((key, label) -> kafka.send(id + "-labels", key, Beans.row(label, 0)));
        try (App one = troubled(App.on(kafka, id, Beans.class), steps)
                        .with("tributary.errors.replay=true")
                        .start();
                App two = troubled(App.on(kafka, id, Beans.class), steps).with("tributary.errors.replay=true")) {
            sendSome.run();
            down = "labelled";
            sendSome.run();
            eventually(() -> assertThat(one.stats("labelled").outage()).isPositive());
            two.start().awaitRunning();
            sendSome.run();
            one.close();
            one.start();
            down = "";
            DeadLetters letters = one.bean(DeadLetters.class);
            eventually(() -> assertThat(letters.find(DeadLetterQuery.all())).isNotEmpty());
            broken.clear();

            List<String> expected = pairs(apply(chain, sent));
            eventually(() -> {
                letters.replay(DeadLetterQuery.all());
                assertThat(kafka.read(id + "-out").size()).isGreaterThanOrEqualTo(expected.size());
            });
            assertThat(kafka.await(id + "-out", expected.size()))
                    .extracting(Message::pair)
                    .containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    /** Each has an amount of its own. One in eight is made to fail in one of the steps, and the others are added to {@code sound}. */
    private Map.Entry<String, Row> event(
            Random random, List<String> chain, int number, List<Map.Entry<String, Row>> sound) {
        Map.Entry<String, Row> event =
                Map.entry("k" + random.nextInt(8), new Row(anyRow(random).group(), 30 + number));
        if (random.nextInt(8) == 0) {
            broken.add(name(chain.get(random.nextInt(chain.size())))
                    + event.getValue().amount());
        } else {
            sound.add(event);
        }
        return event;
    }

    /** Now and then one step's dependency goes down for a while, or comes back. */
    private void passTime(Driver driver, List<String> chain, Random random) {
        int roll = random.nextInt(12);
        if (roll == 0 && down.isEmpty()) {
            settle(driver, chain);
            down = name(chain.get(random.nextInt(chain.size())));
        } else if (roll == 0) {
            down = "";
        } else if (roll < 4) {
            driver.run(Duration.ofMillis(random.nextInt(6_000)));
        }
    }

    private App troubled(App app, String[] steps) {
        return Beans.placing(app, steps)
                .with("tributary.errors.max-outage=1d")
                .initializing(context -> context.getBeanFactory().addBeanPostProcessor(new BeanPostProcessor() {
                    @Override
                    public Object postProcessAfterInitialization(Object bean, String name) {
                        if (bean instanceof Beans beans) {
                            beans.beforeCall = TroubleModelTests.this::misbehave;
                        }
                        return bean;
                    }
                }));
    }

    private void misbehave(String step, Row row) {
        if (down.equals(step)) {
            throw new UncheckedIOException(new ConnectException("down"));
        }
        Assert.state(!broken.contains(step + row.amount()), "broken");
        Assert.state(row.amount() % 5 != 0 || !failedOnce.add(step + row.amount()), "failed once");
    }

    private static List<String> retrying(List<String> chain) {
        return chain.stream()
                .map(step -> step + " retry.max-retries=1 retry.delay=1ms")
                .toList();
    }

    private static String json(Row row) {
        return row == null ? null : Beans.row(row.group(), row.amount());
    }
}
