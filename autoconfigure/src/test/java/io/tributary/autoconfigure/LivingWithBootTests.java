package io.tributary.autoconfigure;

import static io.tributary.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tributary.deadletter.DeadLetterHeaders;
import io.tributary.serde.TopicSerdes;
import io.tributary.shape.Beans;
import io.tributary.table.GlobalTable;
import io.tributary.table.GlobalTables;
import io.tributary.table.TableNotReadyException;
import io.tributary.testing.App;
import io.tributary.testing.Driver;
import io.tributary.testing.Interceptor;
import io.tributary.testing.Kafka;
import io.tributary.testing.Shop;
import io.tributary.topology.Steps;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.kafka.config.StreamsBuilderFactoryBeanConfigurer;
import org.springframework.kafka.core.KafkaTemplate;

class LivingWithBootTests {

    private static final String WAIT = "tributary.joins.with-customer.wait-for=1s";

    @Test
    void backsOffWhenSwitchedOff() {
        try (App app = App.offline(Shop.class).with("tributary.enabled=false").start()) {
            assertThat(app.context().getBeanNamesForType(StreamsBuilder.class)).isEmpty();
            assertThat(app.context().getBeanNamesForType(TopicSerdes.class)).isEmpty();
        }
    }

    @Test
    void anApplicationWithoutStepsStartsNoStreams() {
        try (App app =
                App.offline().with("spring.kafka.streams.auto-startup=true").start()) {
            app.context().stop();
            app.context().start();
            assertThat(app.factory().getKafkaStreams()).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void worksBesideTheUsersOwnStreamsSetup(boolean lazy) {
        try (Driver driver = App.offline(UsersOwn.class, Shop.class, Reader.class)
                .with("spring.main.lazy-initialization=" + lazy)
                .drive()) {
            driver.send("app-customers", "c1", Shop.ADA)
                    .send("app-orders", "o1", Shop.order("c1"))
                    .send("plain", "k", "v")
                    .send("rates", "eur", "1.1");
            driver.send("app-orders", "o2", "broken");

            assertThat(driver.pairs("app-enriched")).containsExactly("o1=Ada/p1?");
            assertThat(driver.pairs("plain-copy")).containsExactly("k=v");
            assertThat(driver.pairs("names")).containsExactly("o1=Ada");
            assertThat(driver.pairs("customers-ordering")).containsExactly("o1=c1");
            assertThat(driver.deadLetters())
                    .extracting(letter -> letter.header(DeadLetterHeaders.STEP))
                    .containsExactlyInAnyOrder("withCustomer", "source app-orders");
            assertThat(driver.app().bean(Reader.class).rates.find("eur")).contains("1.1");
            assertThat(driver.app().bean(KafkaTemplate.class)).isNotNull();
            assertThat(driver.app().factory().getPhase()).isEqualTo(42);
            assertThat(driver.app().factory().getStreamsConfiguration())
                    .containsEntry("batch.size", "77")
                    .doesNotContainKey("producer.batch.size")
                    .containsEntry("producer.send.buffer.bytes", "-1")
                    .containsEntry("consumer.receive.buffer.bytes", "-1");
        }
    }

    @Test
    void theCommitIntervalIsLengthenedOnlyWhereStepsAskForEveryCommit() {
        Function<App, Object> interval = app -> settingOf(app.with(WAIT), "commit.interval.ms");

        assertThat(interval.apply(App.offline(Shop.class).with("tributary.errors.replay=true")))
                .isEqualTo("1000");
        assertThat(interval.apply(App.offline(Shop.class).streams("commit.interval.ms=7")))
                .isEqualTo("7");
        assertThat(interval.apply(App.offline(Shop.class).streams("transaction.timeout.ms=900")))
                .isNull();
        assertThat(interval.apply(App.offline(UsersOwn.class, Shop.class))).isNull();
        assertThat(interval.apply(App.offline(NamedLikeOurs.class, Shop.class))).isNull();
        assertThat(settingOf(
                        Beans.offline(
                                "sums from=in to=sums", "copy from=in new-key=group", "saved after=copy concurrency=2"),
                        "commit.interval.ms"))
                .isEqualTo("1000");
    }

    @Test
    void streamsWaitsForAnEmptyTopicOnlyWhereItsOrderMayMatter() {
        Function<App, Object> idle = app -> settingOf(app, "max.task.idle.ms");

        assertThat(idle.apply(App.offline(Shop.class))).isEqualTo("-1");
        assertThat(idle.apply(App.offline(Shop.class).with("tributary.joins.with-customer.from=one,other")))
                .isNull();
        assertThat(idle.apply(App.offline(UsersOwn.class, Shop.class))).isNull();
        assertThat(idle.apply(App.offline(Shop.class)
                        .with("tributary.responses.routing=mapping", "tributary.responses.router=true")))
                .isNull();
        assertThat(idle.apply(App.offline(UsersOwn.class, Shop.class).streams("max.task.idle.ms=5")))
                .isEqualTo("5");
    }

    @Test
    void theUsersListenersAndInterceptorsStayAndAManualStartRunsTheChecks() {
        List<KafkaStreams.State> states = new CopyOnWriteArrayList<>();
        StreamsBuilderFactoryBeanConfigurer configurer =
                factory -> factory.setStateListener((now, before) -> states.add(now));
        App app = App.on(Kafka.shared(), Shop.class)
                .withBean(configurer)
                .with("spring.kafka.streams.auto-startup=false")
                .streams("consumer.interceptor.classes=" + Spy.class.getName());
        try (app) {
            app.start();
            assertThat(Kafka.shared().topics()).doesNotContain(app.topic("customers"));

            app.factory().start();
            Kafka.shared().send(app.topic("customers"), "c1", Shop.ADA);

            eventually(() -> assertThat(states).contains(KafkaStreams.State.RUNNING));
            eventually(() -> assertThat(Spy.TOPICS).contains(app.topic("customers")));
        }
    }

    @Test
    void aBeanThatConfiguresStreamsMayUseTablesAndSteps() {
        try (Driver driver = App.offline(Shop.class, Configuring.class).drive()) {
            driver.send("rates", "eur", "1.1");

            assertThat(driver.app().bean(Configuring.class).rates.find("eur")).contains("1.1");
            assertThat(driver.app().factory().getPhase()).isEqualTo(7);
        }
    }

    @Test
    void aTableIsDeclaredDuringStartupAndNotReadyUntilLoaded() {
        try (App app = App.offline(Reader.class).start()) {
            assertThatThrownBy(() -> app.bean(Reader.class).rates.find("eur"))
                    .isInstanceOf(TableNotReadyException.class)
                    .hasMessageContaining("'rates'");
            assertThatThrownBy(() -> app.bean(Reader.class).rates.awaitCurrent(Duration.ofMillis(10)))
                    .isInstanceOf(TableNotReadyException.class);
            assertThatThrownBy(() -> app.bean(GlobalTables.class).table("late", String.class, String.class))
                    .hasMessageContaining("'late' was asked for after startup");
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableKafkaStreams
    static class UsersOwn {

        private static final Produced<String, String> STRINGS = Produced.with(Serdes.String(), Serdes.String());

        @Bean
        StreamsBuilderFactoryBeanConfigurer configurer() {
            return factory -> {
                Properties config = factory.getStreamsConfiguration();
                config.put("batch.size", "77");
                factory.setStreamsConfiguration(config);
                factory.setPhase(42);
            };
        }

        @Bean
        String byHand(StreamsBuilder builder, Steps steps) {
            builder.stream("plain", Consumed.with(Serdes.String(), Serdes.String()))
                    .to("plain-copy");
            steps.output("withCustomer", String.class, Shop.CustomerOrder.class)
                    .mapValues(order -> order.customer())
                    .to("names", STRINGS);
            steps.source("app-orders", String.class, Shop.Order.class)
                    .mapValues(order -> order.customerId())
                    .to("customers-ordering", STRINGS);
            return "done";
        }
    }

    static class Configuring implements StreamsBuilderFactoryBeanConfigurer {

        final GlobalTable<String, String> rates;

        Configuring(GlobalTables tables, Steps steps) {
            rates = tables.table("rates", String.class, String.class);
        }

        @Override
        public void configure(StreamsBuilderFactoryBean factory) {
            factory.setPhase(7);
        }
    }

    static class Reader {

        final GlobalTable<String, String> rates;

        Reader(GlobalTables tables) {
            rates = tables.table("rates", String.class, String.class);
        }
    }

    public static class Spy extends Interceptor {

        static final Set<String> TOPICS = ConcurrentHashMap.newKeySet();

        @Override
        protected void seen(ConsumerRecords<byte[], byte[]> records) {
            records.forEach(record -> TOPICS.add(record.topic()));
        }
    }

    private static Object settingOf(App app, String name) {
        try (App started = app.start()) {
            return started.factory().getStreamsConfiguration().get(name);
        }
    }

    static class NamedLikeOurs {
        @Bean
        KStream<String, String> own(StreamsBuilder builder) {
            KStream<String, String> stream = builder.stream(
                    "own", Consumed.with(Serdes.String(), Serdes.String()).withName("source_own"));
            stream.to("copies");
            return stream;
        }
    }
}
