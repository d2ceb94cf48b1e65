package io.tributary.benchmark;

import static io.tributary.benchmark.Arena.Entry.ours;
import static io.tributary.benchmark.Arena.Entry.peer;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tributary.command.CommandClient;
import io.tributary.command.CommandClients;
import io.tributary.command.CommandFunction;
import io.tributary.command.CommandHandler;
import io.tributary.command.StatefulCommandFunction;
import io.tributary.internal.HeaderSets;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.requestreply.ReplyingKafkaTemplate;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.handler.annotation.SendTo;

/** Round trips. Caller and responder share the contender's JVM, and every answer is checked. */
record CommandRuns(Arena arena) {

    private static final int WARM_UP_JOINS = 700_000;

    void run() {
        String fromTheStart = "spring.kafka.consumer.auto-offset-reset=earliest";
        List<Arena.Entry> entries = List.of(
                peer("command.listener", ToListener.class, fromTheStart),
                peer(
                        "command.listener-eager",
                        ToListener.class,
                        fromTheStart,
                        "spring.kafka.producer.properties.linger.ms=0"),
                peer("command.streams", ToStreams.class, fromTheStart),
                ours(
                        "command.at-least-once",
                        Tributary.class,
                        "spring.kafka.streams.properties.processing.guarantee=at_least_once"),
                ours("command.exactly-once", Tributary.class),
                ours("command" + SecondRelease.SUFFIX, Tributary.class),
                ours("command.stateful", Stateful.class),
                ours("command.backlog", Backlogged.class),
                ours("command.pipeline", Backlogged.class, "tributary.command-handlers.echo.pipeline=commands"));
        arena.rounds(entries, () -> {}, entry -> {
            if (entry.beans() == Backlogged.class) {
                Orders.fill(arena);
            }
            arena.withResultsOf(entry);
        });
    }

    static class Tributary {

        @Bean
        @CommandHandler(from = "${out}-commands")
        CommandFunction<String, String, Void, String> echo() {
            return (key, command, context) -> command;
        }

        @Bean
        RoundTrips roundTrips(CommandClients clients, Environment settings) {
            CommandClient<String, String, String> client =
                    clients.client(settings.getProperty("out") + "-commands", String.class, String.class, String.class);
            return new RoundTrips(text -> client.send(text, text));
        }

        @Bean
        ApplicationRunner measure(RoundTrips trips, ApplicationContext context) {
            return arguments -> trips.measureAll();
        }
    }

    static class Stateful {
        @Bean
        @CommandHandler(from = "${out}-commands")
        StatefulCommandFunction<String, String, Long, Void, String> count() {
            return (key, command, context) -> {
                context.setState(context.state().orElse(0L) + 1);
                return command;
            };
        }

        @Bean
        ApplicationRunner measure(CommandClients clients, Environment settings) {
            CommandClient<String, String, String> client =
                    clients.client(settings.getProperty("out") + "-commands", String.class, String.class, String.class);
            return arguments -> new RoundTrips(text -> client.send("k" + text.hashCode() % 10_000, text)).measureAll();
        }
    }

    @Import(JoinContenders.Tributary.class)
    static class Backlogged extends Tributary {

        @Bean
        @Override
        ApplicationRunner measure(RoundTrips trips, ApplicationContext context) {
            return arguments -> {
                FunctionCounter joined = context.getBean(MeterRegistry.class)
                        .get("tributary.step.records")
                        .tags("step", "withCustomer", "event", "in")
                        .functionCounter();
                trips.inParallel(() -> joined.count() >= WARM_UP_JOINS);
                double before = joined.count();
                long start = System.nanoTime();
                trips.inSequence();
                Contender.result("joins", (joined.count() - before) * 1e9 / (System.nanoTime() - start));
                assertThat(joined.count())
                        .as("the backlog must outlast the measurement")
                        .isLessThan(Orders.TOTAL);
            };
        }
    }

    static class Caller {

        @Bean
        ReplyingKafkaTemplate<String, String, String> template(
                ProducerFactory<String, String> producers,
                ConsumerFactory<String, String> consumers,
                Environment settings) {
            ContainerProperties replies = new ContainerProperties(settings.getProperty("out") + "-replies");
            replies.setGroupId(settings.getProperty("out") + "-caller");
            return new ReplyingKafkaTemplate<>(producers, new KafkaMessageListenerContainer<>(consumers, replies));
        }

        @Bean
        ApplicationRunner measure(ReplyingKafkaTemplate<String, String, String> template, Environment settings) {
            String topic = settings.getProperty("out") + "-commands";
            // The template keeps each call until its timeout, so one above its default would fill the heap.
            return arguments -> new RoundTrips(text -> template.sendAndReceive(
                                    new ProducerRecord<>(topic, text, text),
                                    Duration.ofSeconds(text.equals(RoundTrips.FIRST) ? 30 : 5))
                            .thenApply(ConsumerRecord::value))
                    .measureAll();
        }
    }

    static class ToListener extends Caller {

        /** Boot gives listeners no template for replies unless it is a {@code KafkaTemplate<Object, Object>}. */
        @Bean
        ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory(
                ConsumerFactory<String, String> consumers, ProducerFactory<String, String> producers) {
            ConcurrentKafkaListenerContainerFactory<String, String> factory =
                    new ConcurrentKafkaListenerContainerFactory<>();
            factory.setConsumerFactory(consumers);
            factory.setReplyTemplate(new KafkaTemplate<>(producers));
            return factory;
        }

        @KafkaListener(topics = "${out}-commands", groupId = "${out}")
        @SendTo
        String echo(String command) {
            return command;
        }
    }

    @EnableKafkaStreams
    static class ToStreams extends Caller {
        @Bean
        KStream<String, String> echo(StreamsBuilder builder, Environment settings) {
            KStream<String, String> commands = builder.stream(
                    settings.getProperty("out") + "-commands", Consumed.with(Serdes.String(), Serdes.String()));
            commands.to((key, value, record) -> HeaderSets.text(record.headers(), KafkaHeaders.REPLY_TOPIC));
            return commands;
        }
    }
}
