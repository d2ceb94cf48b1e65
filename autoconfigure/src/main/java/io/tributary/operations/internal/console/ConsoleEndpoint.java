package io.tributary.operations.internal.console;

import io.tributary.operations.internal.TopologyReport;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;

/** The {@code tributaryconsole} endpoint: the page, and the counts that it draws. It shows no record. */
@WebEndpoint(id = "tributaryconsole")
public class ConsoleEndpoint {
    private final ConsolePage page = new ConsolePage();
    private final Supplier<View> state;

    public ConsoleEndpoint(Supplier<View> state) {
        this.state = state;
    }

    @ReadOperation(produces = "text/html;charset=UTF-8")
    public String page() {
        return page.html();
    }

    /** Only {@code tributaryconsole/state} exists. */
    @ReadOperation
    public @Nullable View state(@Selector String part) {
        return part.equals("state") ? state.get() : null;
    }

    /**
     * The report, and what only the page needs.
     *
     * @param recordsPath the path of the endpoint for records, beside the console's own; null if that cannot be reached
     * @param readOnly why letters cannot be closed, or null
     * @param csrf the name of a header, a colon, and the token that a change must have there
     */
    public record View(
            String application,
            TopologyReport report,
            Map<String, Long> lag,
            @Nullable String recordsPath,
            @Nullable String readOnly,
            @Nullable String csrf,
            String instance) {

        private static final String INSTANCE =
                ManagementFactory.getRuntimeMXBean().getName();

        public View(
                String application,
                TopologyReport report,
                Map<String, Long> lag,
                @Nullable String recordsPath,
                @Nullable String readOnly) {
            this(application, report, lag, recordsPath, readOnly, CsrfTokens.ofRequest(), INSTANCE);
        }
    }
}
