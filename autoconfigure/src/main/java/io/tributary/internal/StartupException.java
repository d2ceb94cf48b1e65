package io.tributary.internal;

import java.util.Collection;
import java.util.TreeSet;
import org.springframework.boot.diagnostics.FailureAnalyzedException;

/** Fails startup for a fault in the application's beans, settings or topics. Boot prints the cause and the remedy. */
public final class StartupException extends FailureAnalyzedException {

    private static final long serialVersionUID = 1L;

    public StartupException(String description, String remedy) {
        super(description, remedy);
    }

    public StartupException(String description, String remedy, Throwable cause) {
        super(description, remedy, cause);
    }

    /** A remedy that lists what would have been valid. */
    public static String oneOf(Collection<String> valid) {
        return valid.isEmpty()
                ? "There is none to choose from."
                : "Use one of: " + String.join(", ", new TreeSet<>(valid)) + ".";
    }

    /** Tests and plain logs show only the exception, so the remedy is part of it. */
    @Override
    public String getLocalizedMessage() {
        return getMessage() + System.lineSeparator() + analysis().getAction();
    }
}
