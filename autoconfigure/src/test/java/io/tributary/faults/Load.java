package io.tributary.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.command.CommandClient;
import io.tributary.command.SendOptions;
import io.tributary.command.Wallets;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import tools.jackson.databind.json.JsonMapper;

/** A steady, bounded load of orders, late rows and commands. Each call is noted in a topic as it begins and ends. */
final class Load implements AutoCloseable {

    static final int MINIMUM = 8_000;
    static final int PRODUCTS = 45;
    private static final String CHANGING = "changing";
    private static final int MAXIMUM = 4_000_000;
    private static final int BATCH = 50;
    private static final int RATE = Integer.getInteger("faults.rate", 250);

    private final Producer<byte[], byte[]> producer;
    private final CommandClient<String, String, String> client;
    private final Random random;
    private final AtomicInteger writtenVersion = new AtomicInteger();
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicReference<Exception> failure = new AtomicReference<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> running;

    /** The client is null for a load without commands. */
    Load(Kafka kafka, CommandClient<String, String, String> client, long seed) {
        this.producer = kafka.newProducer(Map.of("delivery.timeout.ms", 600_000, "max.block.ms", 600_000));
        this.client = client;
        this.random = new Random(seed);

        this.running = timer.scheduleWithFixedDelay(this::batch, 0, BATCH * 1_000 / RATE, TimeUnit.MILLISECONDS);
    }

    /** The rows that are there before the application starts. Every row is its key, an "@" and its version. */
    static void writeFirstRows(Kafka kafka) {
        IntStream.range(0, PRODUCTS).forEach(product -> kafka.send("products", "p" + product, "p" + product + "@0"));
        kafka.send("customers", CHANGING, CHANGING + "@0");
    }

    int sent() {
        return sent.get();
    }

    /** Ends the orders. Calls go on until they have been answered. */
    void finish() {
        Waits.patiently().atMost(Duration.ofMinutes(4)).until(() -> sent() >= MINIMUM || running.isDone());
        assertThat(running.cancel(false)).isTrue();
        timer.shutdown();
        Waits.patiently().until(timer::isTerminated);
        producer.flush();
        assertThat(failure.get()).isNull();
    }

    @Override
    public void close() {
        timer.shutdownNow();
        producer.close(Duration.ZERO);
    }

    /**
     * Each batch has a customer of its own, whose row is written two batches later. A few orders never get one. One
     * row changes with every batch, and every fifth batch has an order that must see the version written last.
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void batch() {
        int batch = sent() / BATCH;
        for (int index = 0; index < BATCH && sent() < MAXIMUM; index++) {
            int chance = random.nextInt(1_000);
            String customer = chance == 0 ? "never" : "c" + (chance < 100 ? batch : random.nextInt(batch + 1));
            if (index == 0 && batch % 5 == 0) {
                order(CHANGING, CHANGING, writtenVersion.get());
            } else {
                order("k" + random.nextInt(5_000), customer, 0);
            }
        }
        send("customers", "c" + (batch - 2), "c" + (batch - 2) + "@0");
        producer.send(Message.record("customers", CHANGING, CHANGING + "@" + batch), (written, ex) -> {
            failure.compareAndSet(null, ex);
            writtenVersion.set(batch);
        });
        PartsView.write(batch, random, this::send);
        if (client != null && sent() < MAXIMUM) {
            Wallets.order(batch, 3, random, (account, order) -> send("workload-wallets", account, order));
            call("command" + batch, 1);
        }
    }

    private void order(String key, String customer, int oldest) {
        Workload.Item item =
                new Workload.Item(sent.getAndIncrement(), customer, "p" + random.nextInt(PRODUCTS + 5), oldest);
        send("orders", key, JsonMapper.shared().writeValueAsString(item));
    }

    /** A call that fails is made again with the same id, as a careful caller would. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void call(String id, int attempt) {
        send("calls", id + "/" + attempt, "begun");
        client.send(
                        "k" + id.hashCode() % 20,
                        id,
                        SendOptions.defaults().withId(id).withTimeout(Duration.ofSeconds(8)))
                .whenComplete((response, thrown) -> {
                    if (thrown != null && attempt < 20) {
                        call(id, attempt + 1);
                    }
                    send(
                            "calls",
                            id + "/" + attempt,
                            thrown == null ? "ok" : thrown.getClass().getSimpleName());
                });
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void send(String topic, String key, String value) {
        producer.send(Message.record(topic, key, value), (written, ex) -> failure.compareAndSet(null, ex));
    }
}
