package io.tributary.command;

import io.tributary.testing.App;
import io.tributary.testing.Waits;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/** A handler that echoes its command, emits it as an event, and misbehaves on request. */
@Component("deskBeans")
public class Desk {

    public final CountDownLatch letGo = new CountDownLatch(1);
    public final AtomicInteger calls = new AtomicInteger();

    public static String ask(String text) {
        return "{\"text\":\"" + text + "\"}";
    }

    /** A client of the server's topic, in the same or another application. */
    public static CommandClient<String, Ask, Told> client(App client, App server) {
        return client.bean(CommandClients.class).client(server.topic("commands"), String.class, Ask.class, Told.class);
    }

    public static String answer(CompletableFuture<Told> call) {
        return call.orTimeout(90, TimeUnit.SECONDS).join().text();
    }

    /** The exception that the call ends in. */
    public static Throwable failure(CompletableFuture<?> call) {
        return call.orTimeout(90, TimeUnit.SECONDS)
                .handle((response, failure) -> failure)
                .join();
    }

    @Bean
    @CommandHandler(from = "${app}-commands", events = "${app}-events")
    CommandFunction<String, Ask, String, Told> desk() {
        return (key, ask, context) -> {
            int call = calls.incrementAndGet();
            context.emit(key, ask.text());
            switch (ask.text()) {
                case "reject" -> throw new CommandRejectedException("no", "Not today");
                case "throw" -> throw new IOException("broken");
                case "block" -> Waits.block(letGo);
                default -> {}
            }
            return new Told(
                    ask.text().startsWith("grow ")
                            ? "x".repeat(Integer.parseInt(ask.text().substring(5)))
                            : ask.text(),
                    call);
        };
    }

    public record Ask(String text) {}

    public record Told(String text, int call) {}
}
