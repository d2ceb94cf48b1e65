package io.tributary.failure;

import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.UnresolvedAddressException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.RetriableException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.RecoverableDataAccessException;
import org.springframework.dao.TransientDataAccessException;

final class DefaultOutageClassifier implements OutageClassifier {

    /** A cause chain can be a loop. */
    private static final int MAX_CAUSES = 50;

    private static final List<Class<? extends Throwable>> TYPES = List.of(
            SocketException.class,
            SocketTimeoutException.class,
            UnknownHostException.class,
            UnresolvedAddressException.class,
            ClosedChannelException.class,
            HttpTimeoutException.class,
            TimeoutException.class,
            SQLTransientException.class,
            SQLRecoverableException.class,
            SQLNonTransientConnectionException.class,
            TransientDataAccessException.class,
            RecoverableDataAccessException.class,
            DataAccessResourceFailureException.class,
            RetriableException.class);

    /** By name, since Spring's HTTP clients may be absent. */
    private static final Pattern SPRING_WEB = Pattern.compile(
            "org\\.springframework\\.web\\..*"
                    + "(ResourceAccessException|WebClientRequestException|\\$(TooManyRequests|BadGateway|ServiceUnavailable|GatewayTimeout))");

    /** The JDK reports these as a plain {@link IOException}. */
    private static final Pattern LOST_CONNECTION = Pattern.compile("Connection reset|Broken pipe|received no bytes");

    /** A connection exception, and PostgreSQL's "too many connections" and "shutting down or starting up". */
    private static final Pattern SQL_STATES = Pattern.compile("08...|53300|57P0[123]");

    @Override
    public boolean isOutage(Throwable failure) {
        return causes(failure).anyMatch(DefaultOutageClassifier::isTransient);
    }

    static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
    }

    private static boolean isTransient(Throwable cause) {
        return TYPES.stream().anyMatch(type -> type.isInstance(cause))
                || SPRING_WEB.matcher(cause.getClass().getName()).matches()
                || (cause.getClass() == IOException.class
                        && LOST_CONNECTION
                                .matcher(String.valueOf(cause.getMessage()))
                                .find())
                || (cause instanceof SQLException sql
                        && SQL_STATES.matcher(String.valueOf(sql.getSQLState())).matches());
    }
}
