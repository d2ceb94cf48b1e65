package io.tributary.command;

import static io.tributary.testing.Json.json;

import io.tributary.testing.Message;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Money that moves between accounts, and holds that expire unless they are paid. */
public class Wallets {

    public static final Duration HOLD = Duration.ofSeconds(2);

    @Bean
    @CommandHandler(from = "${app}-wallets", events = "${app}-movements", states = "${app}-balances")
    StatefulCommandFunction<String, Order, Wallet, Order, Wallet> wallet(@Value("${app}-wallets") String topic) {
        return (account, order, context) -> {
            Wallet wallet = context.state().orElse(Wallet.EMPTY);
            if (order instanceof Transfer transfer) {
                wallet = wallet.plus(-transfer.amount());
                context.send(topic, transfer.to(), new Credit(transfer.amount()), new Refund(transfer.amount()));
            } else if (order instanceof Hold hold) {
                wallet = wallet.plus(-hold.amount());
                context.schedule(hold.id(), HOLD, new Expire(hold.id(), hold.amount()));
            } else if (order instanceof Pay pay) {
                context.cancel(pay.id());
            }
            context.setState(apply(account, wallet, order));
            context.emit(account, order);
            return context.state().orElseThrow();
        };
    }

    /** An expiry is not checked against the open holds, so one that came after its cancellation would show. */
    private static Wallet apply(String account, Wallet wallet, Order order) {
        Set<String> holds = new TreeSet<>(wallet.holds());
        if (order instanceof Credit && account.startsWith("closed")) {
            throw new CommandRejectedException("closed", "The account is closed");
        }
        if (order instanceof Pay pay && !holds.remove(pay.id())) {
            throw new CommandRejectedException("expired", "There is no such hold");
        }
        if (order instanceof Hold hold) {
            holds.add(hold.id());
        }
        if (order instanceof Expire expire) {
            holds.remove(expire.id());
        }
        return new Wallet(wallet.balance(), holds).plus(order instanceof Income income ? income.amount() : 0);
    }

    /** What is wrong with the topics once nothing is under way: money that is missing, and holds that did not end just once. */
    public static List<String> breaches(List<Message> movements, List<Message> balances) {
        Map<String, Long> held = new HashMap<>();
        Map<String, Integer> ends = new HashMap<>();
        long expected = 0;
        for (JsonNode order : movements.stream().map(Message::json).toList()) {
            String id = order.path("id").asString("");
            switch (order.get("@type").asString()) {
                case "Deposit" -> expected += order.get("amount").asLong();
                case "Hold" -> held.put(id, order.get("amount").asLong());
                case "Pay" -> {
                    expected -= held.get(id);
                    ends.merge(id, 1, Integer::sum);
                }
                case "Expire" -> ends.merge(id, 1, Integer::sum);
                default -> {}
            }
        }
        long found = Message.latest(balances).values().stream()
                .mapToLong(state ->
                        JsonMapper.shared().readTree(state).get("balance").asLong())
                .sum();
        return Stream.concat(
                        found == expected ? Stream.empty() : Stream.of("money " + found + " for " + expected),
                        held.keySet().stream()
                                .filter(id -> ends.getOrDefault(id, 0) != 1)
                                .map(id -> "hold " + id + " ended " + ends.get(id) + " times"))
                .limit(10)
                .toList();
    }

    /** Some orders for a few accounts, each as a key and JSON. A hold is paid about when it expires, or never. */
    public static void order(int round, int roundsInHold, Random random, BiConsumer<String, String> send) {
        String account = "w" + round % 5;
        send.accept(account, json("{'@type':'Deposit','amount':100}"));
        send.accept(
                account,
                json("{'@type':'Transfer','to':'%s%d','amount':%d}"
                        .formatted(
                                random.nextInt(3) == 0 ? "closed" : "w", random.nextInt(5), 1 + random.nextInt(60))));
        send.accept(account, json("{'@type':'Hold','id':'h%d','amount':%d}".formatted(round, 1 + random.nextInt(30))));
        int earlier = round - random.nextInt(2 * roundsInHold);
        send.accept("w" + Math.floorMod(earlier, 5), json("{'@type':'Pay','id':'h%d'}".formatted(earlier)));
    }

    public record Wallet(long balance, Set<String> holds) {
        static final Wallet EMPTY = new Wallet(0, Set.of());

        Wallet plus(long amount) {
            if (balance + amount < 0) {
                throw new CommandRejectedException("overdrawn", "The balance is " + balance);
            }
            return new Wallet(balance + amount, holds);
        }
    }

    public sealed interface Order {}

    sealed interface Income extends Order {
        long amount();
    }

    record Deposit(long amount) implements Income {}

    record Credit(long amount) implements Income {}

    record Refund(long amount) implements Income {}

    record Expire(String id, long amount) implements Income {}

    record Transfer(String to, long amount) implements Order {}

    record Hold(String id, long amount) implements Order {}

    record Pay(String id) implements Order {}
}
