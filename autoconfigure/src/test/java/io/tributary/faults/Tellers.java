package io.tributary.faults;

import io.tributary.command.Bank;
import io.tributary.command.CommandClient;
import io.tributary.command.CommandHeaders;
import io.tributary.command.CommandRejectedException;
import io.tributary.command.SendOptions;
import io.tributary.testing.Message;
import io.tributary.testing.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Clients that pay into and out of a few accounts at once, retry as a careful caller would, and note how each order ended. */
final class Tellers implements AutoCloseable {
    private static final int ACCOUNTS = 5;
    private static final int ATTEMPTS = 3;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Queue<CompletableFuture<Transfer>> transfers = new ConcurrentLinkedQueue<>();
    private final Random random;

    @SuppressWarnings("FutureReturnValueIgnored")
    Tellers(List<CommandClient<String, Bank.Request, Bank.Account>> clients, long seed) {
        random = new Random(seed);
        timer.scheduleWithFixedDelay(() -> clients.forEach(this::transfer), 0, 1, TimeUnit.SECONDS);
    }

    /** Waits until every order has ended. */
    List<Transfer> finish() {
        close();
        return transfers.stream().map(CompletableFuture::join).toList();
    }

    /** Each booking carries its order's id, so those of unknown outcome that took effect can be told exactly. */
    static List<String> breaches(List<Transfer> transfers, List<Message> bookings, List<Message> accounts) {
        Map<String, Long> booked = bookings.stream()
                .collect(Collectors.groupingBy(booking -> booking.header("order"), Collectors.counting()));
        Map<String, Long> expected = new HashMap<>();
        List<String> breaches = new ArrayList<>();
        for (Transfer transfer : transfers) {
            long times = booked.getOrDefault(transfer.id(), 0L);
            expected.merge(transfer.account(), times * transfer.amount(), Long::sum);
            if (times > (transfer.outcome() == Outcome.REFUSED ? 0 : 1)
                    || (times == 0 && transfer.outcome() == Outcome.ACCEPTED)) {
                breaches.add("booked " + times + " times: " + transfer);
            }
        }
        Map<String, Long> balances = new HashMap<>();
        Map<String, Long> versions = new HashMap<>();
        for (Message state : accounts) {
            balances.put(state.key(), state.json().get("balance").asLong());
            if (balances.get(state.key()) < 0) {
                breaches.add("negative " + state.pair());
            }
            if (versions.merge(state.key(), 1L, Long::sum) != Long.parseLong(state.header(CommandHeaders.VERSION))) {
                breaches.add("misnumbered " + state.pair());
            }
        }
        if (!balances.equals(expected)) {
            breaches.add("unbalanced " + balances + " for " + expected);
        }
        return breaches.stream().limit(10).toList();
    }

    @Override
    public void close() {
        timer.shutdown();
        Waits.patiently().until(timer::isTerminated);
    }

    private void transfer(CommandClient<String, Bank.Request, Bank.Account> client) {
        long amount = random.nextBoolean() ? 1 + random.nextInt(90) : -1 - random.nextInt(100);
        transfers.add(attempt(
                client,
                new Transfer("t" + transfers.size(), "a" + random.nextInt(ACCOUNTS), amount, Outcome.UNKNOWN),
                1));
    }

    private static CompletableFuture<Transfer> attempt(
            CommandClient<String, Bank.Request, Bank.Account> client, Transfer transfer, int number) {
        return client.send(
                        transfer.account(),
                        transfer.amount() > 0
                                ? new Bank.Deposit(transfer.amount())
                                : new Bank.Withdraw(-transfer.amount()),
                        SendOptions.defaults()
                                .withId(transfer.id())
                                .withHeader("order", transfer.id())
                                .withTimeout(Duration.ofSeconds(4)))
                .handle((account, failure) -> failure == null
                        ? Outcome.ACCEPTED
                        : failure instanceof CommandRejectedException ? Outcome.REFUSED : Outcome.UNKNOWN)
                .thenCompose(outcome -> outcome == Outcome.UNKNOWN && number < ATTEMPTS
                        ? attempt(client, transfer, number + 1)
                        : CompletableFuture.completedFuture(
                                new Transfer(transfer.id(), transfer.account(), transfer.amount(), outcome)));
    }

    enum Outcome {
        ACCEPTED,
        REFUSED,
        UNKNOWN
    }

    record Transfer(String id, String account, long amount, Outcome outcome) {}
}
