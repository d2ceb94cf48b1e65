package io.tributary.operations.internal.console;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;

/** The {@code tributaryconsole} endpoint: the page, and the counts that it draws. It shows no record. */
@WebEndpoint(id = "tributaryconsole")
public class ConsoleEndpoint {
    private final ConsolePage page = new ConsolePage();
    private final Supplier<ConsoleState> state;

    public ConsoleEndpoint(Supplier<ConsoleState> state) {
        this.state = state;
    }

    @ReadOperation(produces = "text/html;charset=UTF-8")
    public String page() {
        return page.render();
    }

    /** Only {@code tributaryconsole/state} exists. */
    @ReadOperation
    public @Nullable ConsoleState state(@Selector String part) {
        return part.equals("state") ? state.get() : null;
    }
}
