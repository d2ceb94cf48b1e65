package io.tributary.aggregate;

import java.math.BigDecimal;
import java.math.MathContext;
import org.jspecify.annotations.Nullable;

/**
 * What an average keeps.
 *
 * @param sum the exact sum of the values
 * @param count how many there are
 */
public record Average(BigDecimal sum, long count) {

    /** With one more value. */
    public Average plus(BigDecimal value) {
        return new Average(TableAggregators.plain(sum.add(value)), count + 1);
    }

    /** Without a value that was added. */
    public Average minus(BigDecimal value) {
        return new Average(TableAggregators.plain(sum.subtract(value)), count - 1);
    }

    /** The mean to 34 digits, or null if there are no values. */
    public @Nullable BigDecimal mean() {
        return count == 0
                ? null
                : TableAggregators.plain(sum.divide(BigDecimal.valueOf(count), MathContext.DECIMAL128));
    }
}
