package io.tributary.benchmark;

import io.tributary.aggregate.EventAggregate;
import io.tributary.aggregate.FinishingAggregator;
import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.aggregate.TableAggregators;
import io.tributary.aggregate.ValueCounts;
import io.tributary.aggregate.WindowTotal;
import io.tributary.function.Deduplicate;
import io.tributary.internal.Types;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.EnableKafkaStreams;

/** Totals of payments by card, and the dropping of duplicates, with Tributary and by hand. */
final class EventContenders {

    private EventContenders() {}

    record Payment(String id, String card, long amount, long paidAt) {}

    record Spend(long count, long sum) {
        Spend plus(Payment payment) {
            return new Spend(count + 1, sum + payment.amount());
        }

        Spend minus(Payment payment) {
            return new Spend(count - 1, sum - payment.amount());
        }
    }

    static class Totals {
        @Bean
        @EventAggregate(from = "payments", groupBy = "card", at = "paidAt", to = "${out}")
        TableAggregator<String, Payment, Spend> spend() {
            return TableAggregator.of(() -> new Spend(0, 0), Spend::plus, Spend::minus);
        }
    }

    @EnableKafkaStreams
    static class TotalsByHand {
        @Bean
        KTable<Windowed<String>, Spend> spend(StreamsBuilder builder, Environment settings) {
            KGroupedStream<String, Payment> byCard = builder.stream(
                            "payments",
                            Consumed.with(Serdes.String(), JoinContenders.json(Payment.class))
                                    .withTimestampExtractor((record, time) -> ((Payment) record.value()).paidAt()))
                    .groupBy(
                            (key, payment) -> payment.card(),
                            Grouped.with(Serdes.String(), JoinContenders.json(Payment.class)));
            Duration grace = Duration.ofDays(1);
            KTable<Windowed<String>, Spend> totals = (settings.containsProperty("sliding")
                            ? byCard.windowedBy(SlidingWindows.ofTimeDifferenceAndGrace(Duration.ofMinutes(10), grace))
                            : byCard.windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofHours(1), grace)))
                    .aggregate(
                            () -> new Spend(0, 0),
                            (card, payment, spend) -> spend.plus(payment),
                            Materialized.with(Serdes.String(), JoinContenders.json(Spend.class)));
            totals.toStream()
                    .map((window, spend) -> KeyValue.pair(
                            window.key(),
                            new WindowTotal<>(
                                    window.window().startTime(), window.window().endTime(), spend)))
                    .to(
                            settings.getProperty("out"),
                            Produced.with(Serdes.String(), Types.checked(JoinContenders.json(WindowTotal.class))));
            return totals;
        }
    }

    static class Once {
        @Bean
        @Deduplicate(from = "${in}", within = "${within:24h}", to = "${out}")
        Function<Payment, String> once() {
            return Payment::id;
        }
    }

    @EnableKafkaStreams
    static class OnceByHand {
        private static final Duration WITHIN = Duration.ofHours(24);

        @Bean
        KStream<String, Payment> once(StreamsBuilder builder, Environment settings) {
            builder.addStateStore(Stores.windowStoreBuilder(
                    Stores.persistentWindowStore("seen", WITHIN, WITHIN, false), Serdes.String(), Serdes.Long()));
            KStream<String, Payment> first = builder.stream(
                            "payments", Consumed.with(Serdes.String(), JoinContenders.json(Payment.class)))
                    .processValues(FirstOfEachId::new, "seen");
            first.to(settings.getProperty("out"), Produced.with(Serdes.String(), JoinContenders.json(Payment.class)));
            return first;
        }

        private static final class FirstOfEachId extends ContextualFixedKeyProcessor<String, Payment, Payment> {
            @Override
            public void process(FixedKeyRecord<String, Payment> record) {
                WindowStore<String, Long> seen = context().getStateStore("seen");
                try (WindowStoreIterator<Long> earlier =
                        seen.fetch(record.value().id(), record.timestamp() - WITHIN.toMillis(), record.timestamp())) {
                    if (!earlier.hasNext()) {
                        seen.put(record.value().id(), record.timestamp(), record.timestamp());
                        context().forward(record);
                    }
                }
            }
        }
    }

    static class Sum {
        @Bean
        @TableAggregate(from = "${in}", groupBy = "card", to = "${out}")
        TableAggregator<String, Payment, BigDecimal> total() {
            return TableAggregators.sum(Payment::amount);
        }
    }

    static class Max {
        @Bean
        @TableAggregate(from = "${in}", groupBy = "card", to = "${out}")
        FinishingAggregator<String, Payment, ValueCounts<Long>, Long> total() {
            return TableAggregators.max(Payment::amount);
        }
    }
}
