package io.tributary.internal.settings;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Range checks for settings records. {@link Settings} turns a failure into a startup error. */
public final class Require {

    private Require() {}

    public static void positive(String setting, Duration value) {
        Assert.isTrue(value.toMillis() > 0, () -> setting + " must be at least 1ms, but is " + value.toMillis() + "ms");
    }

    public static void atLeast(String setting, long minimum, long value) {
        Assert.isTrue(value >= minimum, () -> setting + " must be at least " + minimum + ", but is " + value);
    }

    public static void notNegative(String setting, @Nullable Duration value) {
        Assert.isTrue(value == null || !value.isNegative(), () -> setting + " must not be negative");
    }
}
