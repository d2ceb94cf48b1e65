package io.tributary.sample;

import io.tributary.hook.HookContext;
import io.tributary.hook.ResourceHook;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.function.Function;

/** Reads tax rates over JDBC. Each stream task has its own instance, and so its own connection and statement. */
@SuppressWarnings("NullAway.Init")
final class TaxRates implements Function<EnrichedOrder, EnrichedOrder>, ResourceHook {

    private Connection connection;
    private PreparedStatement rateOf;

    @Override
    public void setup(HookContext context) throws SQLException {
        connection = DriverManager.getConnection(context.config(Database.class).url());
        try {
            rateOf = connection.prepareStatement("select rate from tax_rate where country = upper(?)");
        } catch (SQLException ex) {
            connection.close(); // a setup that throws gets no cleanup
            throw ex;
        }
    }

    @Override
    public EnrichedOrder apply(EnrichedOrder order) {
        try {
            rateOf.setString(1, order.customer().country());
            try (ResultSet rate = rateOf.executeQuery()) {
                return rate.next() ? order.taxedAt(rate.getBigDecimal(1)) : order;
            }
        } catch (SQLException ex) {
            throw new IllegalStateException("Cannot read the tax rate", ex);
        }
    }

    @Override
    public void cleanup() throws SQLException {
        connection.close();
    }

    record Database(String url) {}
}
