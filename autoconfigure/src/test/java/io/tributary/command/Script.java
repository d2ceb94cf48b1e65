package io.tributary.command;

import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.util.Assert;

/** A handler that does what its commands say, and emits each of them that it accepts. */
class Script {

    volatile boolean isBroken;

    @Bean
    @CommandHandler(
            from = "${app}-script",
            events = "${app}-done",
            sends = {"${app}-audits", "${app}-foreign"})
    StatefulCommandFunction<String, String, String, String, String> scripted(@Value("${app}") String app) {
        return (key, command, context) -> {
            for (String[] words : Stream.of(command.split(";", -1))
                    .map(part -> part.strip().split(" ", 4))
                    .toList()) {
                switch (words[0]) {
                    case "in" -> context.schedule(words[2], Duration.ofMillis(Long.parseLong(words[1])), words[3]);
                    case "at" -> context.schedule(words[2], Instant.ofEpochMilli(Long.parseLong(words[1])), words[3]);
                    case "cancel" -> context.cancel(words[1]);
                    case "send" -> context.send(app + "-" + words[1], words[2], words[3]);
                    case "try" -> context.send(app + "-" + words[1], words[2], words[3], "undone");
                    case "number" -> context.schedule("n", Duration.ZERO, 7);
                    case "loop" -> context.send(app + "-script", key, "loop");
                    case "reject" -> throw new CommandRejectedException("no", "Not today");
                    case "fail" -> Assert.state(!isBroken, "broken");
                    default -> {}
                }
            }
            context.emit(key, command.equals("now") ? context.now().toString() : command);
            return command;
        };
    }

    @Bean
    @CommandHandler(from = "${app}-audits")
    CommandFunction<String, String, Void, String> auditor() {
        return (key, command, context) -> {
            if (command.equals("reject")) {
                throw new CommandRejectedException("no", "Not audited");
            }
            return command;
        };
    }
}
