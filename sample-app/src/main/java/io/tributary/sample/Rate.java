package io.tributary.sample;

import java.math.BigDecimal;
import java.time.Instant;
import org.springframework.util.Assert;

/** What a euro is worth in dollars from a moment on. Each is a row with a key of its own. */
record Rate(Instant from, BigDecimal dollars) {
    Rate {
        Assert.isTrue(
                from != null && dollars != null && dollars.signum() > 0,
                "A rate needs a 'from' and a positive number of 'dollars'");
    }
}
