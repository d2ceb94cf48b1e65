package io.tributary.command;

import io.tributary.testing.App;
import java.util.List;
import org.springframework.context.annotation.Bean;

/** Accounts, from the three functions of event sourcing. */
public class Bank {
    @Bean
    @CommandHandler(from = "${app}-bank", events = "${app}-bookings", states = "${app}-accounts")
    StatefulCommandFunction<String, Request, Account, Booking, Account> accounts() {
        return StatefulCommandFunction.eventSourced(() -> new Account(0), Bank::decide, Bank::evolve);
    }

    static List<Booking> decide(Account account, Request request) {
        if (request instanceof Withdraw withdraw) {
            if (withdraw.amount() > account.balance()) {
                throw new CommandRejectedException("overdrawn", "The balance is " + account.balance());
            }
            return List.of(new Withdrawn(withdraw.amount()));
        }
        return request instanceof Deposit deposit ? List.of(new Deposited(deposit.amount())) : List.of();
    }

    static Account evolve(Account account, Booking booking) {
        return new Account(account.balance() + (booking instanceof Withdrawn ? -booking.amount() : booking.amount()));
    }

    public static CommandClient<String, Request, Account> client(App client, String server) {
        return client.bean(CommandClients.class).client(server + "-bank", String.class, Request.class, Account.class);
    }

    public record Account(long balance) {}

    public sealed interface Request {}

    public record Deposit(long amount) implements Request {}

    public record Withdraw(long amount) implements Request {}

    public record Look() implements Request {}

    public sealed interface Booking {
        long amount();
    }

    record Deposited(long amount) implements Booking {}

    record Withdrawn(long amount) implements Booking {}
}
